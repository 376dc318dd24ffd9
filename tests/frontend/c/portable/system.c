#define _GNU_SOURCE
#include <fcntl.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
static void goodbye(void) { puts("bye"); }
int main(void) {
    char *words[] = {"lab", "-vn5", "file", "--size", "7", "-x", "--", "-v", 0}, text[64];
    struct option known[] = {{"size", required_argument, 0, 's'}, {0}};
    opterr = 0;
    for (int c; (c = getopt_long(8, words, "vn:", known, 0)) != -1;) printf("%c %s|", c, optarg ? optarg : "");
    printf("%s %s\n", words[optind], words[optind + 1]);
    int out = open("data.bin", O_WRONLY | O_CREAT | O_TRUNC, 0644), numbers[] = {3, 4, 5}, one;
    write(out, numbers, sizeof numbers), close(out);
    int in = open("data.bin", O_RDONLY);
    struct stat about;
    fstat(in, &about), lseek(in, 4, SEEK_SET), read(in, &one, 4);
    int *mapped = mmap(0, about.st_size, PROT_READ, MAP_PRIVATE, in, 0), *blank = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("%ld %d %d %d %d\n", (long)about.st_size, one, mapped[2], blank[9], open("absent", O_RDONLY));
    time_t moment = 1371463200;
    struct tm date = *gmtime(&moment);
    strftime(text, sizeof text, "%a %d %b %Y %H:%M %j", &date);
    date.tm_mday += 20;
    printf("%s %g ", text, difftime(timegm(&date), moment));
    printf("%s", asctime(&date));
    cpu_set_t set;
    struct rusage usage;
    CPU_ZERO(&set);
    CPU_SET(70, &set);
    printf("%d %d %d %d\n", CPU_COUNT(&set), sched_getcpu() >= 0, getrusage(RUSAGE_SELF, &usage), gethostname(text, 64));
    atexit(goodbye);
    exit(0);
}
