"""The Action aggregate, its stores and the hash chain. Internal: programs use `rledger`."""
