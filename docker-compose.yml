# The stores that the integration tests run against. scripts/services starts them on free ports.
# The keys are made up, and the ports are open on loopback only.
services:
  minio:
    image: quay.io/minio/minio:RELEASE.2025-01-20T14-49-07Z
    command: server /data --quiet
    environment:
      MINIO_ROOT_USER: lakescan
      MINIO_ROOT_PASSWORD: lakescan123
      MINIO_UPDATE: "off"
      MINIO_BROWSER: "off"
    ports: ["127.0.0.1:${MINIO_PORT:-9000}:9000"]

  gcs:
    image: fsouza/fake-gcs-server:1.56.1
    command: -scheme http -port 4443 -backend memory -log-level error
    ports: ["127.0.0.1:${GCS_PORT:-4443}:4443"]

  azurite:
    image: mcr.microsoft.com/azure-storage/azurite:3.37.0
    command: >-
      azurite-blob --blobHost 0.0.0.0 --blobPort 10000
      --inMemoryPersistence --disableTelemetry --silent --skipApiVersionCheck
    environment:
      AZURITE_ACCOUNTS: lakescan:bGFrZXNjYW4=
    ports: ["127.0.0.1:${AZURITE_PORT:-10000}:10000"]
