name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: write
  packages: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: names
        run: |
          version=$(node -p "require('./package.json').version")
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json says $version." >&2
            exit 1
          fi
          # An image's name must be in lower case, and a repository's need not.
          printf 'VERSION=%s\nREGISTRY=ghcr.io/%s\n' "$version" "${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
      - uses: azure/setup-helm@v4
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: agent
        uses: docker/build-push-action@v6
        with:
          context: .
          file: Dockerfile.agent
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ env.REGISTRY }}/whydns-agent:${{ env.VERSION }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
      - id: aggregator
        uses: docker/build-push-action@v6
        with:
          context: .
          file: Dockerfile.aggregator
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ env.REGISTRY }}/whydns-aggregator:${{ env.VERSION }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
      - id: manifest
        env:
          AGENT_DIGEST: ${{ steps.agent.outputs.digest }}
          AGGREGATOR_DIGEST: ${{ steps.aggregator.outputs.digest }}
        run: |
          helm template whydns deploy/chart --set "image.registry=$REGISTRY" \
            --set "agent.image.digest=${AGENT_DIGEST:?}" \
            --set "aggregator.image.digest=${AGGREGATOR_DIGEST:?}" >"$RUNNER_TEMP/whydns.yaml"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          [[ $VERSION != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "$RUNNER_TEMP/whydns.yaml" deploy/monitoring.yaml
