name: Review
on: pull_request

permissions:
  contents: read
  pull-requests: write
  security-events: write

jobs:
  review:
    runs-on: self-hosted
    env:
      HIVE_METASTORE_URIS: ${{ vars.HIVE_METASTORE_URIS }}
    steps:
      - uses: actions/checkout@v4
      - run: sh pull-request.sh
      - if: ${{ !cancelled() && hashFiles('review.md') != '' }}
        run: gh pr comment "$NUMBER" --body-file review.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
      - if: ${{ !cancelled() && hashFiles('review.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: review.sarif
