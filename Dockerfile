# The command, or the server, with the lock file's dependencies. See docs/container.md.
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /src
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/sat uv sync \
    --locked --no-default-groups --extra serve --no-editable --compile-bytecode --no-cache

FROM python:3.13-slim
COPY --from=build /opt/sat /opt/sat
# Any user may write to the volumes, so that `--user` can match the owner of a mounted folder.
RUN useradd --uid 1000 --no-create-home --home-dir /state sat \
    && install --directory --mode 1777 /models /state /data
ENV PATH=/opt/sat/bin:$PATH HOME=/state HF_HOME=/models/downloads SAT_MODELS=/models/converted
USER 1000
VOLUME ["/models", "/state", "/data"]
WORKDIR /data
EXPOSE 8760
ENTRYPOINT ["sat"]
CMD ["serve", "/data", "--host", "0.0.0.0", "--no-browser"]
