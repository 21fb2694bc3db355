name: Drift
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

jobs:
  drift:
    runs-on: self-hosted
    env:
      HIVE_METASTORE_URIS: ${{ vars.HIVE_METASTORE_URIS }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - run: sh nightly.sh || [ $? -eq 2 ]
      - if: hashFiles('drift.md') != ''
        run: |
          sh push-drift.sh
          if [ "$(gh pr list --head drift --json number --jq length)" = 0 ]; then
            gh pr create --head drift --title "Declare what changed on the metastore" --body-file drift.md
          else
            gh pr edit drift --body-file drift.md
          fi
