# One machine's Recovery Ledger, for trying it out. docs/operations.md has the first steps.
name: recovery-ledger

x-ledger: &ledger
  build: .
  environment:
    RLEDGER_STORE: postgresql://ledger@postgres/ledger
    RLEDGER_KAFKA: kafka:19092
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-ledger}

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    # With any of these set, the image drops all of its own defaults.
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      timeout: 15s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: ledger
      POSTGRES_PASSWORD: *password
    healthcheck:
      # By TCP, which the image's first-time set-up does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ledger]
      interval: 5s
      start_period: 30s

  # It creates the topics and the store if they are missing.
  consumer:
    <<: *ledger
    command: [consume]
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, rledger, status]
      interval: 15s
      timeout: 15s
      start_period: 30s

  # It does not start until the store has a token, so it has a profile of its own.
  serve:
    <<: *ledger
    command: [serve, --host, 0.0.0.0]
    profiles: [serve]
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      consumer: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/health')"]
      interval: 15s
      timeout: 10s
      start_period: 30s

volumes:
  kafka:
  postgres:
