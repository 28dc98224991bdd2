# Reviews the animation in each pull request. Copy it to .github/workflows/, and set two repository variables:
# STRIDE_GIT, the address of stride's source, and STRIDE_REV, the full id of the commit to build.
name: Animation review

on:
  pull_request:
  # A pull request reads its own cache and its base's, but no other's. So the default branch builds stride for all.
  push:
    branches: [main]

permissions:
  contents: write # for the pictures, on a branch of their own
  pull-requests: write # for the comment

concurrency:
  group: stride-review-${{ github.ref }}
  cancel-in-progress: true

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/stride
          key: stride-${{ vars.STRIDE_REV }}-${{ runner.os }}-${{ runner.arch }}

      - name: Build stride
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          STRIDE_GIT: ${{ vars.STRIDE_GIT }}
          STRIDE_REV: ${{ vars.STRIDE_REV }}
        run: cargo install --locked --git "${STRIDE_GIT:?}" --rev "${STRIDE_REV:?}" stride-cli

  # A job of its own, since a job that fails saves no cache.
  review:
    if: github.event_name == 'pull_request'
    needs: install
    runs-on: ubuntu-latest
    env:
      BRANCH: stride-review/${{ github.event.number }}
    steps:
      # This is the pull request merged into its base, so its first parent is what to compare with.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          lfs: true
          submodules: recursive

      # They come as shallow as their repository, but the base may use any of their commits. This depth means all.
      - name: Fetch the submodules' history
        run: git submodule foreach --recursive git fetch --depth=2147483647

      - uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/stride
          key: stride-${{ vars.STRIDE_REV }}-${{ runner.os }}-${{ runner.arch }}
          fail-on-cache-miss: true

      - name: Review
        id: review
        run: |
          # The pictures go in a folder named for the commit, so that no cache shows an older one.
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/raw/refs/heads/$BRANCH/$GITHUB_SHA"
          report="$RUNNER_TEMP/review/$GITHUB_SHA"
          status=0
          stride review --base HEAD^1 -o "$report" --picture-url "$url" --json > "$RUNNER_TEMP/review.json" || status=$?
          cat "$report/review.md" >> "$GITHUB_STEP_SUMMARY"
          echo "status=$status" >> "$GITHUB_OUTPUT"
          echo "files=$(jq '.files | length' "$RUNNER_TEMP/review.json")" >> "$GITHUB_OUTPUT"

      - uses: actions/upload-artifact@v4
        if: steps.review.outputs.files != '0'
        with:
          name: animation-review
          path: ${{ runner.temp }}/review/${{ github.sha }}

      # A fork's token cannot write, so its pull request gets the summary and the artifact alone.
      - name: Publish the pictures and comment
        if: steps.review.outputs.files != '0' && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          cd "$RUNNER_TEMP/review"
          git init --quiet
          git add --all
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --quiet --message "Review $GITHUB_SHA"
          gh auth setup-git
          git push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "HEAD:refs/heads/$BRANCH"
          # A comment holds 65,536 characters. It replaces the last one, whose pictures have just gone.
          head --bytes 60000 "$GITHUB_SHA/review.md" > comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("# Animation review"))) | .id'
          last=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail --lines 1)
          if [ -n "$last" ]; then
            gh api --silent --method PATCH "$issues/comments/$last" --field body=@comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@comment.md
          fi

      - name: Fail on a new fault or a file that cannot be read
        env:
          STATUS: ${{ steps.review.outputs.status }}
        run: exit "$STATUS"
