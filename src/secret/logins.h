/* Readers of passwords that their place gives away: in an address, or after a program's option. */
#pragma once

#include "secret/reading.h"

/* What follows a program's option. */
typedef enum { PASSWORD_ALONE, PASSWORD_ATTACHED, USER_AND_PASSWORD, COOKIES } LoginForm;

/* Programs that take a password after a letter that says nothing. */
typedef struct {
    const char *program, *option;
    LoginForm form;
    const char *endings; /* that the program's name may have too, each between blanks */
} Login;

extern const Login logins[]; /* ends with {0} */

/* SCHEME://USER:PASSWORD@HOST, or a token for a user. */
size_t read_url(Scan *scan, const Cue *cue, size_t at);
/* USER:PASSWORD@tcp(HOST), as Go writes it. */
size_t read_mysql_address(Scan *scan, const Cue *cue, size_t at);
/* oracle:thin:USER/PASSWORD@HOST */
size_t read_oracle_address(Scan *scan, const Cue *cue, size_t at);
size_t read_login(Scan *scan, const Cue *cue, size_t at);
/* For any other program, --user may as well be followed by a user and a group. */
size_t read_user(Scan *scan, const Cue *cue, size_t at);
