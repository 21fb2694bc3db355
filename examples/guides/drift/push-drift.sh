#!/bin/sh
# Puts what pull wrote on the branch "drift". Arguments go to git push. Fails if all the drift needs a person.
set -eu

git add --update
git ls-files -z --others --exclude-standard -- '*.sql' '*.hql' | xargs -0 git add --
if git diff --cached --quiet; then
  cat drift.md
  exit 1
fi
git -c user.name="Drift job" -c user.email=drift@example.invalid commit --message "Declare what changed on the metastore"
git push --force "$@" origin HEAD:refs/heads/drift
