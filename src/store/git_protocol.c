#include "store/git_protocol.h"

#include "base/helper.h"

#define PROGRAM "ckx-git"

const StructType revision_type =
    STRUCT_TYPE(Revision, {FIELD(Revision, name)}, {FIELD(Revision, commit)},
                {FIELD(Revision, subject)}, {FIELD(Revision, dirty)}, {FIELD(Revision, tree)});

const StructType revisions_type = STRUCT_TYPE(Revisions, {FIELD(Revisions, folder)},
                                              {FIELD_MAP(Revisions, levels, revision_type)},
                                              {FIELD(Revisions, untracked), .omit = true});

const StructType revision_request_type = STRUCT_TYPE(
    RevisionRequest, {FIELD_BORROWED(RevisionRequest, project)},
    {FIELD_BORROWED(RevisionRequest, folder)}, {FIELD(RevisionRequest, names)},
    {FIELD_MAP(RevisionRequest, levels, revision_type)},
    {FIELD_BORROWED(RevisionRequest, untracked)},
    {FIELD_STRUCT(RevisionRequest, level, revision_type)}, {FIELD(RevisionRequest, projects)},
    {FIELD(RevisionRequest, objects)}, {FIELD(RevisionRequest, pieces)},
    {FIELD_BORROWED(RevisionRequest, withheld)}, {FIELD_BORROWED(RevisionRequest, withheld_to)},
    {FIELD_BORROWED(RevisionRequest, unpack_to)}, {FIELD_BORROWED(RevisionRequest, to)},
    {FIELD_BORROWED(RevisionRequest, supplied)}, {FIELD(RevisionRequest, limit)});

const StructType revision_answer_type =
    STRUCT_TYPE(RevisionAnswer, {FIELD_MAP(RevisionAnswer, levels, revision_type)},
                {FIELD(RevisionAnswer, untracked)}, {FIELD(RevisionAnswer, names)},
                {FIELD(RevisionAnswer, objects)}, {FIELD(RevisionAnswer, absent)},
                {FIELD(RevisionAnswer, withheld)}, {FIELD(RevisionAnswer, tracked)},
                {FIELD(RevisionAnswer, bytes)}, {FIELD(RevisionAnswer, sifted)},
                {FIELD(RevisionAnswer, aside)}, {FIELD(RevisionAnswer, keys)});

const StructType project_state_type =
    STRUCT_TYPE(ProjectState, {FIELD(ProjectState, commit), .null = true},
                {FIELD(ProjectState, dirty)}, {FIELD(ProjectState, unknown)});

const StructType repo_request_type =
    STRUCT_TYPE(RepoRequest, {FIELD_BORROWED(RepoRequest, repo)},
                {FIELD_BORROWED(RepoRequest, url)}, {FIELD_BORROWED(RepoRequest, branch)},
                {FIELD_BORROWED(RepoRequest, path)}, {FIELD_BORROWED(RepoRequest, message)},
                {FIELD(RepoRequest, trust)}, {FIELD(RepoRequest, fetch)});

const char *const change_state_names[] = {"added", "changed", "removed", NULL};

const StructType change_type =
    STRUCT_TYPE(Change, {FIELD(Change, name)}, {FIELD_ENUM(Change, state, change_state_names)});

const StructType repo_state_type = STRUCT_TYPE(
    RepoState, {FIELD_LIST(RepoState, pulled, change_type)},
    {FIELD(RepoState, rebased), .initial = -1, .omit = true},
    {FIELD(RepoState, trust_withdrawn), .omit = true},
    {FIELD_LIST(RepoState, changes, change_type)}, {FIELD(RepoState, left_out)},
    {FIELD(RepoState, with_secrets)}, {FIELD(RepoState, cleaned)}, {FIELD(RepoState, originals)},
    {FIELD(RepoState, committed), .omit = true}, {FIELD(RepoState, repo), .key = "repo_uoa"},
    {FIELD(RepoState, path)}, {FIELD(RepoState, url)}, {FIELD(RepoState, branch)},
    {FIELD(RepoState, commit)}, {FIELD(RepoState, ahead)}, {FIELD(RepoState, behind)},
    {FIELD(RepoState, trusted)}, {FIELD(RepoState, pushed), .initial = -1, .omit = true});

RevisionAnswer *git_ask_revisions(const char *action, const RevisionRequest *request, GError **err)
{
    return helper_call(PROGRAM, action, &revision_request_type, request, &revision_answer_type,
                       err);
}

ProjectState *git_describe(const char *project, const char *folder, GError **err)
{
    RevisionRequest request = {.project = project, .folder = folder};
    return helper_call(PROGRAM, "describe", &revision_request_type, &request, &project_state_type,
                       err);
}

RepoState *git_ask_repo(const char *action, const RepoRequest *request, GError **err)
{
    return helper_call(PROGRAM, action, &repo_request_type, request, &repo_state_type, err);
}
