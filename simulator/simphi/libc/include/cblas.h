#pragma once
typedef int MKL_INT, lapack_int;
typedef size_t CBLAS_INDEX;
typedef enum { CblasRowMajor = 101, CblasColMajor } CBLAS_ORDER, CBLAS_LAYOUT;
typedef enum { CblasNoTrans = 111, CblasTrans, CblasConjTrans } CBLAS_TRANSPOSE;
typedef enum { CblasUpper = 121, CblasLower } CBLAS_UPLO;
typedef enum { CblasNonUnit = 131, CblasUnit } CBLAS_DIAG;
typedef enum { CblasLeft = 141, CblasRight } CBLAS_SIDE;
#define LAPACK_ROW_MAJOR 101
#define LAPACK_COL_MAJOR 102
