"""The store on PostgreSQL. It needs the extra `postgres`."""
