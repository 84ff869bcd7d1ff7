#include "table/description.h"

const StructType git_state_type =
    STRUCT_TYPE(GitState, {FIELD(GitState, commit)}, {FIELD(GitState, subject)},
                {FIELD(GitState, dirty), .omit = true}, {FIELD(GitState, tree)},
                {FIELD(GitState, unknown)}, {FIELD_EXTRA(GitState, extra)});

const StructType recorded_dependency_type = STRUCT_TYPE(
    RecordedDependency, {FIELD(RecordedDependency, key)}, {FIELD(RecordedDependency, uoa)},
    {FIELD(RecordedDependency, name)}, {FIELD(RecordedDependency, version)},
    {FIELD(RecordedDependency, source)}, {FIELD(RecordedDependency, path)},
    {FIELD(RecordedDependency, install_env)}, {FIELD(RecordedDependency, variations)},
    {FIELD(RecordedDependency, plug_in_not_run)},
    {FIELD_MAP(RecordedDependency, deps, recorded_dependency_type)},
    {FIELD_EXTRA(RecordedDependency, extra)});

const StructType recorded_dataset_type =
    STRUCT_TYPE(RecordedDataset, {FIELD(RecordedDataset, repo_uoa)},
                {FIELD(RecordedDataset, repo_uid)}, {FIELD(RecordedDataset, module_uoa)},
                {FIELD(RecordedDataset, module_uid)}, {FIELD(RecordedDataset, data_uoa)},
                {FIELD(RecordedDataset, data_uid)}, {FIELD(RecordedDataset, path)},
                {FIELD(RecordedDataset, file)}, {FIELD_EXTRA(RecordedDataset, extra)});

const StructType interpreter_type =
    STRUCT_TYPE(Interpreter, {FIELD(Interpreter, program)}, {FIELD(Interpreter, name)},
                {FIELD(Interpreter, version)}, {FIELD(Interpreter, packages)},
                {FIELD_EXTRA(Interpreter, extra)});

const StructType compile_result_type =
    STRUCT_TYPE(CompileResult, {FIELD(CompileResult, compilation_time), .omit = true},
                {FIELD(CompileResult, binary_size), .omit = true},
                {FIELD(CompileResult, binary_sha256)}, {FIELD(CompileResult, compilation_success)},
                {FIELD(CompileResult, compilation_success_bool), .omit = true},
                {FIELD(CompileResult, joined_compiler_flags)}, {FIELD_EXTRA(CompileResult, extra)});

const StructType build_digests_type =
    STRUCT_TYPE(BuildDigests, {FIELD(BuildDigests, code)}, {FIELD(BuildDigests, recipe)},
                {FIELD_EXTRA(BuildDigests, extra)});

const StructType layout_info_type =
    STRUCT_TYPE(LayoutInfo, {FIELD(LayoutInfo, code)}, {FIELD(LayoutInfo, fixed)},
                {FIELD(LayoutInfo, reason)}, {FIELD_EXTRA(LayoutInfo, extra)});

const StructType search_candidate_type = STRUCT_TYPE(
    SearchCandidate, {FIELD(SearchCandidate, flags)}, {FIELD(SearchCandidate, code)},
    {FIELD(SearchCandidate, code_size), .omit = true},
    {FIELD(SearchCandidate, binary_size), .omit = true}, {FIELD(SearchCandidate, same_as)},
    {FIELD(SearchCandidate, build_failed), .omit = true}, {FIELD_EXTRA(SearchCandidate, extra)});

const StructType description_type = STRUCT_TYPE(
    VariantDescription, {FIELD(VariantDescription, name)}, {FIELD(VariantDescription, factors)},
    {FIELD(VariantDescription, choices)}, {FIELD(VariantDescription, command)},
    {FIELD(VariantDescription, argv)}, {FIELD(VariantDescription, env)},
    {FIELD(VariantDescription, build)}, {FIELD(VariantDescription, prepare)},
    {FIELD(VariantDescription, serve)}, {FIELD(VariantDescription, ready)},
    {FIELD(VariantDescription, unavailable)},
    {FIELD_STRUCT(VariantDescription, device, device_type)},
    {FIELD_STRUCT(VariantDescription, revision, git_state_type)},
    {FIELD(VariantDescription, pre_process)}, {FIELD(VariantDescription, post_process)},
    {FIELD(VariantDescription, calibration)},
    {FIELD(VariantDescription, will_calibrate), .omit = true},
    {FIELD_MAP(VariantDescription, dependencies, recorded_dependency_type)},
    {FIELD(VariantDescription, compile_script)}, {FIELD(VariantDescription, build_key)},
    {FIELD(VariantDescription, labels)}, {FIELD(VariantDescription, point)},
    {FIELD_STRUCT(VariantDescription, candidate, search_candidate_type)},
    {FIELD_STRUCT(VariantDescription, built, build_digests_type)},
    {FIELD_STRUCT(VariantDescription, layouts, layout_info_type)},
    {FIELD_STRUCT(VariantDescription, compile, compile_result_type)},
    {FIELD(VariantDescription, files)}, {FIELD(VariantDescription, libraries)},
    {FIELD_MAP(VariantDescription, interpreters, interpreter_type)},
    {FIELD_STRUCT(VariantDescription, dataset, recorded_dataset_type)},
    {FIELD(VariantDescription, named_variables)}, {FIELD(VariantDescription, identity)},
    {FIELD(VariantDescription, number), .initial = -1, .omit = true},
    {FIELD_STRUCT(VariantDescription, machine, machine_type)}, {FIELD(VariantDescription, label)},
    {FIELD(VariantDescription, main_metric)}, {FIELD(VariantDescription, directions)},
    {FIELD(VariantDescription, step_name)}, {FIELD(VariantDescription, doubts)},
    {FIELD(VariantDescription, mix)}, {FIELD(VariantDescription, units)},
    {FIELD(VariantDescription, converted)}, {FIELD(VariantDescription, readings)},
    {FIELD(VariantDescription, output)},
    {FIELD(VariantDescription, output_as_recorded), .omit = true},
    {FIELD_STRUCT(VariantDescription, usage, usage_type)}, {FIELD(VariantDescription, ran_on)},
    {FIELD(VariantDescription, part_kind)}, {FIELD(VariantDescription, pooled), .omit = true},
    {FIELD_EXTRA(VariantDescription, extra)});
