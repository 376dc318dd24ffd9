#pragma once
typedef struct _IO_FILE FILE;
typedef long ssize_t, off_t, fpos_t;
typedef char *va_list;
#define stdin ((FILE *)1)
#define stdout ((FILE *)2)
#define stderr ((FILE *)3)
#define EOF (-1)
#define BUFSIZ 8192
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOLBF 1
#define _IONBF 2
#define _IOFBF 0
#define FILENAME_MAX 4096
#define fopen64 fopen
#define fseeko64 fseeko
#define ftello64 ftello
#ifdef __cplusplus
namespace std { using ::FILE; }
#endif
