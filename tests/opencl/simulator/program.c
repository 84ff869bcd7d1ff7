/* Programs and kernels, and the simulated cost of compiling them. */
#include "simulator.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { NAME_LIMIT = 512, KERNEL_LIMIT = 256 };

static const char MAGIC[8] = "CLSIMBIN";

/* A binary is MAGIC and then these, as they are. */
typedef struct {
    char name[NAME_LIMIT];
    cl_uint parameters, compiled;
} Code;

struct _cl_program {
    Object object;
    char *source; /* null for a program from a binary */
    const char *log;
    bool built;
    cl_uint count;
    Code codes[KERNEL_LIMIT];
};

struct _cl_kernel {
    Object object;
    cl_program program;
    const Code *code;
};

static bool compiles_at(const char *step)
{
    return strcmp(sim_setting("CLSIM_COMPILE_AT", "build"), step) == 0;
}

static bool rejects_binaries_at(const char *step)
{
    return strcmp(sim_setting("CLSIM_REJECT_BINARIES", ""), step) == 0;
}

static void compile(Code *code, const char *call)
{
    if (code->compiled)
        return;
    code->compiled = true;

    long milliseconds = strtol(sim_setting("CLSIM_COMPILE_MS", "0"), NULL, 10);
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
    int log = open(sim_setting("CLSIM_LOG", ""), O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (log >= 0) {
        dprintf(log, "%s %s\n", call, code->name);
        close(log);
    }
}

/* Whether the driver's own cache has seen this source before. From now on it has. */
static bool in_driver_cache(const char *source, const char *options)
{
    const char *directory = sim_setting("CUDA_CACHE_PATH", NULL);
    if (!directory || strcmp(sim_setting("CUDA_CACHE_DISABLE", "0"), "1") == 0)
        return false;

    unsigned long long hash = 0;
    for (const char *at = source; *at; at++)
        hash = hash * 1000003 + (unsigned char)*at;
    for (const char *at = options ? options : ""; *at; at++)
        hash = hash * 1000003 + (unsigned char)*at;

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%llx", directory, hash);
    mkdir(directory, 0777);
    bool seen = access(path, F_OK) == 0;
    FILE *file = fopen(path, "a");
    if (file)
        fclose(file);
    return seen;
}

/* The next word or other character, past space and comments. Its length is 0 at the end. */
static const char *next_token(const char *at, size_t *length)
{
    for (at += *length;;) {
        at += strspn(at, " \t\r\n");
        const char *closing = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (closing)
            at = closing + 2;
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else
            break;
    }
    for (*length = 0; isalnum((unsigned char)at[*length]) || at[*length] == '_';)
        ++*length;
    if (*length == 0 && *at)
        *length = 1;
    return at;
}

static bool is(const char *token, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(token, word, length) == 0;
}

/* From an opening bracket to its partner. Counts the items between them. */
static const char *skip_brackets(const char *at, size_t *length, cl_uint *items)
{
    cl_uint commas = 0, words = 0;

    for (int depth = 1; depth > 0 && *length > 0;) {
        at = next_token(at, length);
        depth += (*at == '(') - (*at == ')');
        commas += depth == 1 && *at == ',';
        words += depth > 0 && !is(at, *length, "void");
    }
    *items = words ? commas + 1 : 0;
    return at;
}

/* From the word "kernel": the name is the last word before a bracket that is no attribute's. */
static const char *parse_kernel(const char *at, size_t *length, Code *code)
{
    bool returns_void = false;

    while (*length > 0 && *at != ';') {
        at = next_token(at, length);
        returns_void |= is(at, *length, "void");
        if (*at != '(') {
            snprintf(code->name, sizeof code->name, "%.*s", (int)*length, at);
            continue;
        }
        at = skip_brackets(at, length, &code->parameters);
        if (returns_void && strcmp(code->name, "__attribute__") != 0)
            return at;
    }
    code->name[0] = '\0';
    return at;
}

static Code *find_code(cl_program program, const char *name)
{
    for (cl_uint i = 0; i < program->count; i++)
        if (strcmp(program->codes[i].name, name) == 0)
            return &program->codes[i];
    return NULL;
}

static bool parse_source(cl_program program)
{
    size_t length = 0;

    if (strncmp(program->source, "#error", 6) == 0 || strstr(program->source, "\n#error")) {
        program->log = "#error in the source";
        return false;
    }
    program->count = 0;
    for (const char *at = next_token(program->source, &length); length > 0;
         at = next_token(at, &length)) {
        Code code = {0};
        if (is(at, length, "kernel") || is(at, length, "__kernel"))
            at = parse_kernel(at, &length, &code);
        if (!code.name[0] || find_code(program, code.name))
            continue;
        if (program->count == KERNEL_LIMIT) {
            program->log = "too many kernels for the simulator";
            return false;
        }
        program->codes[program->count++] = code;
    }
    return true;
}

static void clear_program(void *self)
{
    free(((cl_program)self)->source);
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    (void)context;
    if (count == 0 || !strings)
        return sim_fail(status, CL_INVALID_VALUE);

    cl_program program = sim_new(sizeof *program, clear_program, status);
    size_t size;
    FILE *text = open_memstream(&program->source, &size);
    for (cl_uint i = 0; i < count; i++)
        fprintf(text, "%.*s", lengths && lengths[i] ? (int)lengths[i] : INT_MAX, strings[i]);
    fclose(text);
    return program;
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binary_status, cl_int *status)
{
    (void)context, (void)devices;
    size_t size = count == 1 ? lengths[0] - sizeof MAGIC : SIZE_MAX;
    bool valid = size <= KERNEL_LIMIT * sizeof(Code) && size % sizeof(Code) == 0 &&
                 memcmp(binaries[0], MAGIC, sizeof MAGIC) == 0 && !rejects_binaries_at("create");

    if (binary_status)
        *binary_status = valid ? CL_SUCCESS : CL_INVALID_BINARY;
    if (!valid)
        return sim_fail(status, CL_INVALID_BINARY);
    cl_program program = sim_new(sizeof *program, clear_program, status);
    program->count = size / sizeof(Code);
    memcpy(program->codes, binaries[0] + sizeof MAGIC, size);
    return program;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    (void)count, (void)devices;
    program->built = program->source ? parse_source(program) : !rejects_binaries_at("build");
    if (program->built && compiles_at("build")) {
        bool cached = program->source && in_driver_cache(program->source, options);
        for (cl_uint i = 0; i < program->count; i++) {
            program->codes[i].compiled |= cached;
            compile(&program->codes[i], "clBuildProgram");
        }
    }
    if (notify)
        notify(program, data);
    return program->built ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int get_program_info(cl_program program, QUERY_PARAMETERS)
{
    size_t code_size = program->count * sizeof(Code);

    switch (name) {
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(cl_uint, 1);
    case CL_PROGRAM_DEVICES:
        return ANSWER(cl_device_id, sim_device);
    case CL_PROGRAM_NUM_KERNELS:
        return ANSWER(size_t, program->count);
    case CL_PROGRAM_BINARY_SIZES:
        return ANSWER(size_t, sizeof MAGIC + code_size);
    case CL_PROGRAM_BINARIES: {
        unsigned char *binary = value && size >= sizeof binary ? *(unsigned char **)value : NULL;
        if (binary)
            memcpy(mempcpy(binary, MAGIC, sizeof MAGIC), program->codes, code_size);
        return ANSWER(unsigned char *, binary);
    }
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_build_info(cl_program program, cl_device_id device, QUERY_PARAMETERS)
{
    const char *log = program->log ? program->log : "";

    (void)device;
    if (name == CL_PROGRAM_BUILD_STATUS)
        return ANSWER(cl_build_status, program->built ? CL_BUILD_SUCCESS : CL_BUILD_ERROR);
    return name == CL_PROGRAM_BUILD_LOG ? ANSWER_TEXT(log) : CL_INVALID_VALUE;
}

static void clear_kernel(void *self)
{
    sim_release(((cl_kernel)self)->program);
}

static cl_kernel new_kernel(cl_program program, Code *code, const char *call, cl_int *status)
{
    cl_kernel kernel = sim_new(sizeof *kernel, clear_kernel, status);

    compile(code, call);
    kernel->program = sim_retain(program);
    kernel->code = code;
    return kernel;
}

static bool is_usable(cl_program program)
{
    return program->built && (program->source || !rejects_binaries_at("kernels"));
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    if (!is_usable(program))
        return sim_fail(status, CL_INVALID_PROGRAM_EXECUTABLE);
    Code *code = name ? find_code(program, name) : NULL;
    return code ? new_kernel(program, code, "clCreateKernel", status)
                : sim_fail(status, CL_INVALID_KERNEL_NAME);
}

static cl_int create_kernels(cl_program program, cl_uint count, cl_kernel *kernels, cl_uint *total)
{
    if (!is_usable(program))
        return CL_INVALID_PROGRAM_EXECUTABLE;
    if (kernels && count < program->count)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; kernels && i < program->count; i++)
        kernels[i] = new_kernel(program, &program->codes[i], "clCreateKernelsInProgram", NULL);
    if (total)
        *total = program->count;
    return CL_SUCCESS;
}

/* Any index will do, since a macro may stand for several parameters. */
static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    (void)kernel, (void)index, (void)value;
    return size > 0 ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
}

static cl_int get_kernel_info(cl_kernel kernel, QUERY_PARAMETERS)
{
    if (name == CL_KERNEL_NUM_ARGS)
        return ANSWER(cl_uint, kernel->code->parameters);
    if (name == CL_KERNEL_PROGRAM)
        return ANSWER(cl_program, kernel->program);
    return name == CL_KERNEL_FUNCTION_NAME ? ANSWER_TEXT(kernel->code->name) : CL_INVALID_VALUE;
}

static cl_int get_work_group_info(cl_kernel kernel, cl_device_id device, QUERY_PARAMETERS)
{
    (void)kernel, (void)device;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return ANSWER(size_t, SIM_GROUP_LIMIT);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(size_t, 4);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return ANSWER(size_t, 0, 0, 0);
    case CL_KERNEL_LOCAL_MEM_SIZE:
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ANSWER(cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

COUNTED(program, cl_program)
COUNTED(kernel, cl_kernel)

void sim_add_program_calls(void)
{
    sim_dispatch.clCreateProgramWithSource = create_from_source;
    sim_dispatch.clCreateProgramWithBinary = create_from_binary;
    sim_dispatch.clBuildProgram = build;
    sim_dispatch.clGetProgramInfo = get_program_info;
    sim_dispatch.clGetProgramBuildInfo = get_build_info;
    sim_dispatch.clRetainProgram = retain_program;
    sim_dispatch.clReleaseProgram = release_program;
    sim_dispatch.clCreateKernel = create_kernel;
    sim_dispatch.clCreateKernelsInProgram = create_kernels;
    sim_dispatch.clSetKernelArg = set_argument;
    sim_dispatch.clGetKernelInfo = get_kernel_info;
    sim_dispatch.clGetKernelWorkGroupInfo = get_work_group_info;
    sim_dispatch.clRetainKernel = retain_kernel;
    sim_dispatch.clReleaseKernel = release_kernel;
}
