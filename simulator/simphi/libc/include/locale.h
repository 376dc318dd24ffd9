#define LC_NUMERIC 1
#define LC_ALL 6
