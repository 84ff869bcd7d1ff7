#include "secret/names.h"

#include <string.h>

#include "base/shell.h"
#include "base/text.h"

#define MOST_WORDS 16
#define SHORTEST_MIXED 6
#define SHORTEST_WORD 8
#define SHORTEST_NUMBER 10
#define SHORTEST_DISTINCT 16
#define SHORTEST_PHRASE 20
#define AWS_KEY_LENGTH 40
#define MOST_DIGITS_IN_WORD 5

/* Each list has a space on both sides of every word. */
static const char token_words[] =
    " apikey secretkey accesskey privatekey authkey masterkey licensekey credential credentials"
    " creds authorization pgpass sshpass dbpass storepass keypass passin passout pwd jwt bearer ";
static const char vague_words[] =
    " auth authenticate cookie cookies secrets passwords pat webhook ";
static const char key_owners[] =
    " api access secret private auth license licence signing encryption master account client app"
    " application admin service deploy subscription consumer shared session storage ";
static const char data_keys[] =
    " sort cache partition primary foreign public pub build cmd hash row shard group index lookup"
    " object idempotency gpg host routing join commit ";
static const char text_tokens[] =
    " eos bos eot pad unk sep cls mask stop start end per first last next max min num n new input"
    " output prompt predicted generated sampled decoded best top target ";
/* A value that is made of words, with one of these among them, names a method. */
static const char methods[] =
    " oauth scram sha md argon bcrypt scrypt pbkdf aes chacha hmac rsa ecdsa secp ed hs rs es tls"
    " mtls krb ntlm aarch arm x86 amdgpu riscv ";
static const char pass_owners[] =
    " db database sql mysql pg postgres redis mongo rabbitmq user admin root login account my "
    "default"
    " smtp mail email ftp ssh vpn proxy http auth api ldap key store registry docker git ";
static const char work_passes[] =
    " opt llvm mlir gcc compiler render first second last single multi one two per forward backward"
    " num max n high low band warmup ";
static const char switches[] =
    " use no skip enable disable has is with without require ask allow show need print prompt ";
/* A name that ends so tells something about a secret. */
static const char attributes[] =
    " file files path dir folder name names url uri endpoint id ids type kind length len size count"
    " limit budget rate sock socket mode method ttl timeout expiry lifetime env var variable cmd"
    " command helper user username stdin fd provider backend store manager algorithm hasher policy"
    " format field time latency ms usage version arn ref scope region host port prefix ";
static const char no_values[] = " true false yes no on off none null nil undefined (null) ";
static const char usual_values[] =
    " password changeme postgres required disabled optional benchmark localhost anonymous"
    " development production placeholder administrator ";

static bool is_among(const char *word, size_t length, const char *list)
{
    for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1) {
        if (strcspn(at, " ") == length && !g_ascii_strncasecmp(at, word, length))
            return true;
    }
    return false;
}

static bool word_is(const char *word, const char *list)
{
    return is_among(word, strlen(word), list);
}

typedef struct {
    char letters[2 * LONGEST_SECRET_NAME + 1];
    const char *words[MOST_WORDS]; /* in lower case, without the digits at their ends */
    int count, after_dot;          /* the first word of the last dotted part */
} Name;

static void split_name(Name *name, const char *text, size_t length)
{
    char *out = name->letters;

    name->count = name->after_dot = 0;
    for (size_t i = 0; i < length && name->count < MOST_WORDS;) {
        char *word = out;
        name->after_dot = text[i] == '.' ? name->count : name->after_dot;
        if (!g_ascii_isalpha(text[i])) {
            i++;
            continue;
        }
        do
            *out++ = g_ascii_tolower(text[i++]);
        while (i < length && g_ascii_isalnum(text[i]) &&
               !(g_ascii_isupper(text[i]) && g_ascii_islower(text[i - 1])));
        while (out - word > 2 && g_ascii_isdigit(out[-1]))
            out--;
        *out++ = '\0';
        name->words[name->count++] = word;
    }
}

static Secrecy key_secrecy(const char *owner, size_t length)
{
    return is_among(owner, length, key_owners)  ? SECRECY_TOKEN
           : is_among(owner, length, data_keys) ? SECRECY_NONE
           : length                             ? SECRECY_IF_LONG
                                                : SECRECY_IF_RANDOM;
}

/* As in DBPWD, ADMINPASS and OPENAIKEY. */
static Secrecy compound_secrecy(const char *word)
{
    for (const char *const *end = WORDS("pass", "pwd"); *end; end++) {
        if (g_str_has_suffix(word, *end))
            return is_among(word, strlen(word) - strlen(*end), pass_owners) ? SECRECY_TOKEN
                                                                            : SECRECY_IF_RANDOM;
    }
    return g_str_has_suffix(word, "key") ? key_secrecy(word, strlen(word) - strlen("key"))
                                         : SECRECY_NONE;
}

static Secrecy word_secrecy(const char *word, const char *before)
{
    if (g_str_has_suffix(word, "password") || g_str_has_suffix(word, "passwd") ||
        word_is(word, " passphrase passcode "))
        return SECRECY_PASSWORD;
    if (g_str_has_suffix(word, "token"))
        return word_is(before, text_tokens) || word_is(word, " tiktoken subtoken ")
                   ? SECRECY_IF_RANDOM
                   : SECRECY_TOKEN;
    if (g_str_has_suffix(word, "secret") || word_is(word, token_words))
        return SECRECY_TOKEN;
    if (word_is(word, " pass pw "))
        return word_is(before, pass_owners)   ? SECRECY_TOKEN
               : word_is(before, work_passes) ? SECRECY_IF_RANDOM
                                              : SECRECY_IF_MIXED;
    if (text_equal(word, "header") && word_is(before, " auth authorization "))
        return SECRECY_TOKEN;
    if (word_is(word, " key keys "))
        return key_secrecy(before, text_equal(before, "env") ? 0 : strlen(before));
    if (word_is(word, " tokens sig signature ") ||
        (text_equal(word, "id") && text_equal(before, "secret")))
        return SECRECY_IF_RANDOM;
    return word_is(word, vague_words) ? SECRECY_IF_MIXED : compound_secrecy(word);
}

Secrecy name_secrecy(const char *text, size_t length)
{
    Name name;

    split_name(&name, text, length <= LONGEST_SECRET_NAME ? length : 0);
    if (!name.count)
        return SECRECY_NONE;

    int last = name.count - 1;
    Secrecy secrecy = word_secrecy(name.words[last], last ? name.words[last - 1] : "");
    for (int i = name.after_dot; i < last && secrecy < SECRECY_IF_MIXED; i++) {
        Secrecy inner = word_secrecy(name.words[i], i ? name.words[i - 1] : "");
        if (inner >= SECRECY_TOKEN && !word_is(name.words[last], attributes))
            secrecy = SECRECY_IF_MIXED;
    }
    return secrecy && name.after_dot < last && word_is(name.words[name.after_dot], switches)
               ? MIN(secrecy, SECRECY_IF_LONG)
               : secrecy;
}

typedef struct {
    size_t lower, upper, digits, blanks, symbols;
} Census;

static Census census_of(const char *value, size_t length)
{
    Census census = {0};

    for (size_t i = 0; i < length; i++) {
        census.lower += g_ascii_islower(value[i]) || (guchar)value[i] > 0x7f;
        census.upper += g_ascii_isupper(value[i]);
        census.digits += g_ascii_isdigit(value[i]);
        census.blanks += g_ascii_isspace(value[i]);
        census.symbols += value[i] && strchr("!@#$%^&*+=:", value[i]);
    }
    return census;
}

/* A key in base64 may start with a slash too. */
static bool is_path(const char *value, Census census)
{
    size_t length = strlen(value);

    if (*value == '/')
        return !strchr(value, '+') && value[length - 1] != '=' &&
               (length != AWS_KEY_LENGTH || census.upper < AWS_KEY_LENGTH / 5);

    const char *extension = strrchr(value, '.');
    return text_after(value, "./") || text_after(value, "../") || text_after(value, "~/") ||
           (extension && word_is(extension + 1, " pem key crt p12 json txt yaml yml csv bin "));
}

static bool is_name_in_one_case(const char *text)
{
    return !text[strspn(text, G_CSET_a_2_z "_")] ||
           (is_variable_name(text) && !strpbrk(text, G_CSET_a_2_z));
}

/* $TOKEN, ${x}, $(x), CK's $<<X>>$ and $#x#$, {x}, <x>, %s and ***. */
static bool stands_for_another(const char *value)
{
    char last = value[strlen(value) - 1];

    if (*value == '$')
        return !value[1] ||
               (strchr("{(<#", value[1]) || is_name_in_one_case(value + 1) ||
                (g_ascii_isupper(value[1]) &&
                 strchr("/$:", value[1 + strspn(value + 1, G_CSET_A_2_Z G_CSET_DIGITS "_")])));
    return (*value == '{' && last == '}' &&
            !value[2 + strspn(value + 1, SHELL_NAME_LETTERS ".-*")]) ||
           (*value == '<' && last == '>') || text_equal(value, "%s") || !value[strspn(value, "*.")];
}

/* 512, 0.25, 1.2.3, 12.5ms or 4k. */
static bool is_quantity(const char *value)
{
    const char *digits = value + (*value == '-');
    const char *unit = digits + strspn(digits, "0123456789.,");

    return g_ascii_isdigit(*digits) && strlen(unit) <= (strchr(unit, '/') ? 5U : 2U) &&
           !unit[strspn(unit, G_CSET_a_2_z "KMGB%/")];
}

/* Such as train, 200M, Ed25519 or secp256r1, with any of _ - . / between them. */
static bool is_made_of_words(const char *value, bool *names_method)
{
    for (const char *at = value; *at; at += *at != '\0') {
        const char *word = at;
        at += strspn(at, G_CSET_A_2_Z);
        at += at - word < 2 ? strspn(at, G_CSET_a_2_z) : 0;

        size_t letters = at - word, digits = strspn(at, G_CSET_DIGITS);
        at += digits;

        size_t ending = digits ? strspn(at, G_CSET_a_2_z "KMGB") : 0;
        at += ending;
        at += ending && g_ascii_isdigit(*at);
        if (ending > 2 || digits > MOST_DIGITS_IN_WORD || !strchr("_-./", *at))
            return false;
        *names_method =
            *names_method || is_among(word, letters, methods) || is_among(word, at - word, methods);
    }
    return true;
}

/* As compilers name their passes: mem2reg. */
static bool is_conversion(const char *value)
{
    const char *two = value + strspn(value, G_CSET_a_2_z);
    return two > value && two - value <= 4 && *two == '2' && two[1] &&
           !two[1 + strspn(two + 1, G_CSET_a_2_z)];
}

bool value_is_secret(Secrecy secrecy, const char *text, size_t length)
{
    if (!secrecy || !length || !*text || is_among(text, length, no_values))
        return false;

    g_autofree char *value = g_strndup(text, length);
    Census census = census_of(text, length);
    bool has_letters = census.lower || census.upper;
    if (census.blanks == length || stands_for_another(value))
        return false;
    /* A password may look like anything, so a path needs a folder to pass for one. */
    if (secrecy == SECRECY_PASSWORD)
        return !is_path(value, census) || !strchr(value + 1, '/');

    bool names_method = false, of_words = is_made_of_words(value, &names_method);
    if (is_path(value, census) ||
        (of_words && (names_method || strchr(value, '/') || secrecy == SECRECY_IF_RANDOM)))
        return false;
    if (secrecy == SECRECY_TOKEN)
        return !is_quantity(value) || (census.digits >= SHORTEST_MIXED && !strchr(value, '.'));
    if (census.blanks || !has_letters || is_quantity(value) || strstr(value, "://"))
        return false;
    if (secrecy <= SECRECY_IF_LONG)
        return length >= SHORTEST_DISTINCT && census.digits;
    return length >= SHORTEST_PHRASE ||
           (length >= SHORTEST_MIXED && (census.digits || census.symbols) && !is_conversion(value));
}

Distinctness value_distinctness(const char *value)
{
    size_t length = strlen(value);
    Census census = census_of(value, length);

    if (length < SHORTEST_MIXED || word_is(value, usual_values))
        return VALUE_TRIVIAL;
    if (!value[strspn(value, "0123456789.-")])
        return census.digits < SHORTEST_NUMBER ? VALUE_TRIVIAL : VALUE_SHORT;
    if (length >= SHORTEST_DISTINCT)
        return VALUE_DISTINCT;
    if (value[strspn(value, G_CSET_a_2_z G_CSET_A_2_Z "_")] || census.upper > 1)
        return VALUE_SHORT;
    return length >= SHORTEST_WORD ? VALUE_WORD : VALUE_TRIVIAL;
}
