/* As the GNU C library's: options may follow the operands, which end up behind them in argv. */
#include <getopt.h>
#include <stdio.h>

char *optarg;
int optind = 1;
int opterr = 1;
int optopt = '?';

static const char *letters;  /* that are left of a group such as -abc */
static int skipped;          /* operands that lie just before optind */
static int used;             /* words of the last option that lie behind those */

static void move_operands_behind(char **argv)
{
    for (; used; used--) {
        char *word = argv[optind - used];
        for (int k = optind - used; k > optind - used - skipped; k--) argv[k] = argv[k - 1];
        argv[optind - used - skipped] = word;
    }
}

static char *next_word(char *const *argv) { return used++, argv[optind++]; }

static int complaint(const char *spec, const char *text, const char *program, const char *option, int code)
{
    if (opterr && *spec != ':') fprintf(stderr, text, program, option);
    return code;
}

static int long_option(int argc, char *const *argv, const char *spec, const struct option *table, int *place)
{
    const char *name = next_word(argv) + 2;
    size_t length = strcspn(name, "=");
    const struct option *found = NULL;
    for (const struct option *each = table; each->name; each++)
        if (!strncmp(each->name, name, length) && (!found || !each->name[length])) found = each;
    optopt = 0;
    if (!found) return complaint(spec, "%s: unrecognized option '--%s'\n", argv[0], name, '?');
    if (name[length]) {
        optarg = (char *)name + length + 1;
    } else if (found->has_arg == required_argument) {
        if (optind == argc)
            return complaint(spec, "%s: option '--%s' requires an argument\n", argv[0], name, *spec == ':' ? ':' : '?');
        optarg = next_word(argv);
    }
    if (place) *place = found - table;
    return found->flag ? (*found->flag = found->val, 0) : found->val;
}

static int short_option(int argc, char *const *argv, const char *spec)
{
    char letter[] = {*letters++, 0};
    const char *found = *letter == ':' ? NULL : strchr(spec, *letter);
    if (found && found[1] == ':' && *letters) optarg = (char *)letters, letters = "";
    if (!*letters) next_word(argv);
    if (found && (found[1] != ':' || optarg || found[2] == ':')) return *letter;
    if (found && optind < argc) return optarg = next_word(argv), *letter;
    optopt = *letter;
    if (!found) return complaint(spec, "%s: invalid option -- '%s'\n", argv[0], letter, '?');
    return complaint(spec, "%s: option requires an argument -- '%s'\n", argv[0], letter, *spec == ':' ? ':' : '?');
}

int getopt_long(int argc, char *const *argv, const char *spec, const struct option *table, int *place)
{
    int stops = *spec == '+';
    optarg = NULL, spec += stops;
    if (optind < 1) optind = 1, letters = NULL, skipped = used = 0;
    if (letters && *letters) return short_option(argc, argv, spec);
    if (skipped) move_operands_behind((char **)argv);
    used = 0;
    while (!stops && optind < argc && (argv[optind][0] != '-' || !argv[optind][1])) optind++, skipped++;
    if (optind < argc && argv[optind][0] == '-' && argv[optind][1]) {
        if (table && argv[optind][1] == '-' && argv[optind][2]) return long_option(argc, argv, spec, table, place);
        if (strcmp(argv[optind], "--")) return letters = argv[optind] + 1, short_option(argc, argv, spec);
        next_word(argv);
        move_operands_behind((char **)argv);
    }
    optind -= skipped, skipped = 0;
    return -1;
}

int getopt(int argc, char *const *argv, const char *spec) { return getopt_long(argc, argv, spec, NULL, NULL); }
