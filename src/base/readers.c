#include "base/readers.h"

#include <string.h>

#include "base/file_kinds.h"
#include "base/fs.h"
#include "base/text.h"

/* Each list has a space on both sides of every word. Names are without their versions. */
static const struct {
    const char *names, *extensions;
} interpreters[] = {
    {" sh dash bash zsh ksh fish ", " sh bash zsh "},
    /* It looks for a module's bytecode before its source, which tells an import from data. */
    {" python pypy ", " pyc "},
    {" perl ", " pl pm "},
    {" ruby ", " rb "},
    {" node nodejs ", " js mjs cjs jsx ts tsx wasm "},
    {" lua luajit ", " lua "},
    {" php ", " php inc "},
    {" julia ", " jl "},
    {" R Rscript ", " r "},
    {" tclsh ", " tcl "},
    {" octave ", " m "},
    {" java ", " class jar java "},
};
static const char tools[] =
    " make gmake cmake ninja samu cargo ccache as ld ld.bfd ld.gold ld.lld compile asm cgo ";
/* Any program may hand these to a driver. */
static const char kernel_extensions[] = " cl cu glsl hlsl wgsl comp vert frag ";

static const char *extensions_run_by(const char *process)
{
    g_autofree char *stem = g_strndup(process, strcspn(process, "0123456789"));

    for (size_t i = 0; i < G_N_ELEMENTS(interpreters); i++) {
        if (word_is_among(stem, interpreters[i].names))
            return interpreters[i].extensions;
    }
    return NULL;
}

bool reads_only_data(const char *process)
{
    return word_is_among(
        process,
        " gzip pigz bzip2 xz zstd lz4 brotli tar zip 7z grep rg ag wc sort cmp diff md5sum "
        "sha1sum sha256sum sha512sum b2sum cksum git rsync dd file cloc ");
}

bool is_compiler(const char *process)
{
    g_auto(GStrv) parts = text_split(process, "-");
    guint count = g_strv_length(parts);

    if (count > 1 && g_ascii_isdigit(*parts[count - 1]))
        count--;
    return count && g_strv_contains(WORDS("cc", "c++", "gcc", "g++", "gfortran", "cc1", "cc1plus",
                                          "f951", "clang", "clang++", "flang", "icx", "icpx", "ifx",
                                          "nvcc", "hipcc", "tcc", "rustc", "javac", "ghc", "zig",
                                          "go", "swiftc", "ldc2", "ocamlopt"),
                                    parts[count - 1]);
}

bool reads_as_code(const char *process, const char *path)
{
    const char *dot = strrchr(fs_last_part(path), '.'), *own = extensions_run_by(process);
    g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);

    if (word_is_among(extension, kernel_extensions))
        return !reads_only_data(process);
    if (g_str_has_suffix(process, extension) && word_is_among(extension, " awk sed "))
        return true;
    /* Python needs these for what it runs, but does not import them. */
    if (text_after(process, "py") &&
        word_is_among(fs_last_part(path), " pyproject.toml setup.cfg "))
        return true;
    return own ? word_is_among(extension, own)
               : word_is_among(process, tools) || is_compiler(process);
}

bool is_interpreter(const char *process)
{
    return extensions_run_by(process) != NULL;
}
