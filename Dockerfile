FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/rledger \
    && /opt/rledger/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home rledger
COPY --from=build /opt/rledger /opt/rledger
ENV PATH=/opt/rledger/bin:$PATH
USER 10001
WORKDIR /home/rledger
ENTRYPOINT ["rledger"]
CMD ["consume"]
