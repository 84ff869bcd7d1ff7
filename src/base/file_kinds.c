#include "base/file_kinds.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

#define BYTES_EXAMINED 8192

/* Each list has a space on both sides of every word. */
static const char private_folders[] =
    " .ssh .gnupg .aws .azure .kube .docker .gcloud .password-store .secrets ";
static const char private_names[] =
    " .envrc .netrc _netrc .authinfo .npmrc .yarnrc .pypirc .pgpass .my.cnf .git-credentials"
    " .htpasswd .s3cfg .boto .dockercfg .vault-token .bash_history .zsh_history kubeconfig"
    " kaggle.json rclone.conf .flaskenv .mylogin.cnf pgpass.conf env.local env.dev env.development"
    " env.staging env.prod env.production ";
static const char private_extensions[] =
    " env pem key p8 p12 pfx ppk jks keystore keytab kdbx ovpn secret secrets token credentials"
    " kubeconfig tfvars tfstate ";
/* As a part of a name such as aws-credentials.json. */
static const char private_words[] =
    " secret secrets credential credentials creds passwords apikey ";
static const char private_pairs[] = " api_key private_key access_token service_account ";
/* As its last word, as in hf_token or db-password.txt. */
static const char private_endings[] = " token password passwd ";
static const char template_extensions[] = " example sample template dist pub ";
static const char backup_extensions[] = " bak old orig backup save swp ";

static const char compiled_extensions[] =
    " c h cc cpp cxx c++ hh hpp hxx h++ inc inl ipp tcc def cu cuh cl hip ispc s asm f for f77 f90"
    " f95 f03 f08 m mm rs go zig d nim java kt scala cs fs swift hs ml mli ada adb ads pas v sv vhd"
    " vhdl ll mlir td glsl hlsl wgsl comp vert frag metal y l proto pyx pxd pyi ";
static const char script_extensions[] =
    " py sh bash zsh pl pm rb lua r jl js mjs cjs jsx ts tsx php tcl awk sed ex exs erl clj lisp "
    "scm"
    " el dart groovy mk mak make cmake am ac m4 in bzl bazel gradle sbt gn gni ld lds ninja ";
static const char build_names[] =
    " makefile gnumakefile cmakelists.txt meson.build meson_options.txt meson.options build"
    " workspace sconstruct sconscript kbuild kconfig justfile rakefile gemfile dockerfile "
    "cargo.toml"
    " cargo.lock go.mod go.sum package.json tsconfig.json pyproject.toml setup.cfg requirements.txt"
    " pom.xml dune dune-project ";

static const char *extension_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : "";
}

/* The last part, in lower case, without what an editor or a backup has added. */
static char *plain_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = g_ascii_strdown(slash ? slash + 1 : path, -1);

    if (g_str_has_suffix(name, "~"))
        name[strlen(name) - 1] = '\0';
    if (word_is_among(extension_of(name), backup_extensions))
        *strrchr(name, '.') = '\0';
    return name;
}

static bool has_private_word(const char *name)
{
    g_auto(GStrv) words = text_split(name, "._- ");

    for (char **word = words; *word; word++) {
        g_autofree char *pair = g_strconcat(word[0], "_", word[1], NULL);
        if (word_is_among(*word, private_words) || word_is_among(pair, private_pairs))
            return true;
    }
    return false;
}

/* Whether the last word or two, before any extension, are among these. */
static bool ends_in(const char *name, const char *words, const char *pairs)
{
    const char *dot = strrchr(name, '.');
    g_autofree char *stem =
        g_strndup(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
    g_auto(GStrv) parts = text_split(stem, "._- ");
    guint count = g_strv_length(parts);
    g_autofree char *pair = count > 1 ? g_strjoinv("_", parts + count - 2) : g_strdup("");

    return count && (word_is_among(parts[count - 1], words) || word_is_among(pair, pairs));
}

static bool is_ssh_key(const char *name)
{
    for (const char *const *kind = WORDS("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"); *kind;
         kind++) {
        if (text_after(name, *kind))
            return true;
    }
    return false;
}

static bool is_in_private_folder(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);

    for (char **part = parts; *part; part++) {
        if (**part == '.' && word_is_among(*part, private_folders))
            return true;
    }
    return false;
}

static bool is_code(const char *name)
{
    return word_is_among(extension_of(name), compiled_extensions) ||
           word_is_among(extension_of(name), script_extensions);
}

static bool is_plain_login(const char *path, const char *name)
{
    g_autofree char *dir = g_path_get_dirname(path), *folder = g_path_get_basename(dir);
    const char *extension = extension_of(name + (*name == '.'));

    return (!*extension || word_is_among(extension, " txt json ")) &&
           (text_equal(folder, "secrets") || ends_in(name, private_endings, " "));
}

bool name_is_private(const char *name)
{
    g_autofree char *last = plain_name(name);
    const char *extension = extension_of(last);

    if (is_in_private_folder(name))
        return true;
    if (word_is_among(extension, template_extensions))
        return false;
    if (text_after(last, ".env") && !g_ascii_isalpha(last[strlen(".env")]))
        return true;
    /* secrets.c is about secrets; secrets.json has them. */
    return word_is_among(last, private_names) || word_is_among(extension, private_extensions) ||
           ((!is_code(last) || *last == '.') &&
            (is_ssh_key(last) || strstr(last, ".env.") || has_private_word(last))) ||
           (is_plain_login(name, last) && !word_is_among(last, build_names));
}

/* Returns how many bytes it has put in `start`, which has room for BYTES_EXAMINED. */
static size_t read_start(const char *path, char *start)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, start, BYTES_EXAMINED);
    return MAX(got, 0);
}

/* A program that reads keys has these words too, but no line of a key after them. */
static bool holds_private_key(const char *start, size_t length)
{
    for (const char *const *sign =
             WORDS("PRIVATE KEY-----\n", "PRIVATE KEY-----\r", "PRIVATE KEY-----\\nMI",
                   "PRIVATE KEY BLOCK-----\n", "PuTTY-User-Key-File-", "AGE-SECRET-KEY-1");
         *sign; sign++) {
        if (memmem(start, length, *sign, strlen(*sign)))
            return true;
    }
    return false;
}

bool content_is_private(const char *name, const char *content, size_t length)
{
    g_autofree char *last = plain_name(name);
    return name_is_private(name) ||
           (!is_code(last) && holds_private_key(content, MIN(length, BYTES_EXAMINED)));
}

bool file_is_private(const char *name, const char *path)
{
    g_autofree char *last = plain_name(name), *target = g_file_read_link(path, NULL);
    char start[BYTES_EXAMINED];

    return name_is_private(name) || (target && name_is_private(target)) ||
           (!is_code(last) && holds_private_key(start, read_start(path, start)));
}

static bool starts_with_wide_ascii(const char *content, size_t length, size_t low_byte)
{
    for (size_t i = 0; i + 1 < MIN(length, 16); i += 2) {
        char low = content[i + low_byte];
        if (content[i + 1 - low_byte] || !(g_ascii_isprint(low) || g_ascii_isspace(low)))
            return false;
    }
    return true;
}

bool content_is_utf16(const char *content, size_t length)
{
    return length >= 4 && (!memcmp(content, "\xff\xfe", 2) || !memcmp(content, "\xfe\xff", 2) ||
                           starts_with_wide_ascii(content, length, 0) ||
                           starts_with_wide_ascii(content, length, 1));
}

bool file_is_source(const char *name, const char *path)
{
    g_autofree char *base = g_path_get_basename(name), *last = g_ascii_strdown(base, -1);
    char start[BYTES_EXAMINED];

    /* Nobody has vouched for this file, so even secrets.h is taken at its word. */
    if (file_is_private(name, path) || ends_in(last, private_words, private_pairs))
        return false;
    return is_code(last) || word_is_among(last, build_names) ||
           (read_start(path, start) > 2 && start[0] == '#' && start[1] == '!');
}

bool word_is_among(const char *word, const char *list)
{
    size_t length = strlen(word);

    for (const char *at = list; length && (at = strstr(at + 1, word));) {
        if (at[-1] == ' ' && at[length] == ' ')
            return !strchr(word, ' ');
    }
    return false;
}
