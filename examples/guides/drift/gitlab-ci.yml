# GITLAB_TOKEN is a project access token with the scopes api and write_repository.
review:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - sh pull-request.sh
  after_script:
    - >
      [ ! -s review.md ] || curl --fail --silent --show-error --header "PRIVATE-TOKEN: $GITLAB_TOKEN"
      --data-urlencode body@review.md "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"

apply:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: metastore
  script:
    - sh merge.sh

drift:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - sh nightly.sh || [ $? -eq 2 ]
    - git remote set-url origin "https://oauth2:$GITLAB_TOKEN@$CI_SERVER_HOST/$CI_PROJECT_PATH.git"
    - >
      [ ! -s drift.md ] || sh push-drift.sh -o merge_request.create
      -o merge_request.title="Declare what changed on the metastore"
  artifacts:
    when: always
    paths: [drift.md]
