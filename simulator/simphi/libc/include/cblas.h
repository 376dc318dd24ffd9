#pragma once
typedef int MKL_INT;
typedef enum { CblasRowMajor = 101, CblasColMajor } CBLAS_ORDER, CBLAS_LAYOUT;
typedef enum { CblasNoTrans = 111, CblasTrans, CblasConjTrans } CBLAS_TRANSPOSE;
