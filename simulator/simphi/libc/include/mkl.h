#pragma once
#include <cblas.h>
#include <stdlib.h>
#define INTEL_MKL_VERSION 20170000
typedef unsigned MKL_UINT;
typedef long MKL_LONG;
typedef long long MKL_INT64;
typedef unsigned long long MKL_UINT64;
typedef void *VSLStreamStatePtr, *DFTI_DESCRIPTOR_HANDLE;
typedef struct { float real, imag; } MKL_Complex8;
typedef struct { double real, imag; } MKL_Complex16;
enum { MKL_DOMAIN_ALL, MKL_DOMAIN_BLAS, MKL_DOMAIN_FFT, MKL_DOMAIN_VML };
typedef enum { MKL_TARGET_NONE, MKL_TARGET_HOST, MKL_TARGET_MIC } MKL_MIC_TARGET_TYPE;
#define MKL_MIC_DEFAULT_TARGET_TYPE MKL_TARGET_MIC
#define MKL_MIC_DEFAULT_TARGET_NUMBER 0
#define MKL_MIC_AUTO_WORKDIVISION (-1.0)
#define MKL_Set_Num_Threads mkl_set_num_threads
#define MKL_Get_Max_Threads mkl_get_max_threads
#define MKL_malloc mkl_malloc
#define MKL_free mkl_free

#define VML_LA 1
#define VML_HA 2
#define VML_EP 3
#define VML_FTZDAZ_ON 0x280000
#define VML_FTZDAZ_OFF 0x140000
#define VML_ERRMODE_IGNORE 0x100
#define VML_ERRMODE_DEFAULT 0x1a00

#define VSL_STATUS_OK 0
#define VSL_ERROR_OK 0
#define VSL_ERROR_BADARGS (-3)
#define VSL_ERROR_NULL_PTR (-5)
#define VSL_RNG_ERROR_INVALID_BRNG_INDEX (-1000)
#define VSL_BRNG_MCG31 (1 << 20)
#define VSL_BRNG_R250 (2 << 20)
#define VSL_BRNG_MRG32K3A (3 << 20)
#define VSL_BRNG_MCG59 (4 << 20)
#define VSL_BRNG_WH (5 << 20)
#define VSL_BRNG_SOBOL (6 << 20)
#define VSL_BRNG_NIEDERR (7 << 20)
#define VSL_BRNG_MT19937 (8 << 20)
#define VSL_BRNG_MT2203 (9 << 20)
#define VSL_BRNG_IABSTRACT (10 << 20)
#define VSL_BRNG_DABSTRACT (11 << 20)
#define VSL_BRNG_SABSTRACT (12 << 20)
#define VSL_BRNG_SFMT19937 (13 << 20)
#define VSL_BRNG_NONDETERM (14 << 20)
#define VSL_BRNG_ARS5 (15 << 20)
#define VSL_BRNG_PHILOX4X32X10 (16 << 20)
#define VSL_RNG_METHOD_UNIFORM_STD 0
#define VSL_RNG_METHOD_UNIFORM_STD_ACCURATE (1 << 30)
#define VSL_RNG_METHOD_UNIFORMBITS_STD 0
#define VSL_RNG_METHOD_UNIFORMBITS32_STD 0
#define VSL_RNG_METHOD_GAUSSIAN_BOXMULLER 0
#define VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2 1
#define VSL_RNG_METHOD_GAUSSIAN_ICDF 2
#define VSL_RNG_METHOD_LOGNORMAL_BOXMULLER2 0
#define VSL_RNG_METHOD_LOGNORMAL_ICDF 1
#define VSL_RNG_METHOD_EXPONENTIAL_ICDF 0
#define VSL_RNG_METHOD_BERNOULLI_ICDF 0
/* The names before MKL 10.3. */
#define VSL_METHOD_SUNIFORM_STD 0
#define VSL_METHOD_DUNIFORM_STD 0
#define VSL_METHOD_IUNIFORM_STD 0
#define VSL_METHOD_SGAUSSIAN_BOXMULLER 0
#define VSL_METHOD_DGAUSSIAN_BOXMULLER 0
#define VSL_METHOD_SGAUSSIAN_BOXMULLER2 1
#define VSL_METHOD_DGAUSSIAN_BOXMULLER2 1
#define VSL_METHOD_SGAUSSIAN_ICDF 2
#define VSL_METHOD_DGAUSSIAN_ICDF 2

/* Fortran's routines go by these names only here, since programs often have a dgemm of their own. */
#define sscal(...) sscal_(__VA_ARGS__)
#define SSCAL(...) sscal_(__VA_ARGS__)
#define dscal(...) dscal_(__VA_ARGS__)
#define DSCAL(...) dscal_(__VA_ARGS__)
#define scopy(...) scopy_(__VA_ARGS__)
#define SCOPY(...) scopy_(__VA_ARGS__)
#define dcopy(...) dcopy_(__VA_ARGS__)
#define DCOPY(...) dcopy_(__VA_ARGS__)
#define sswap(...) sswap_(__VA_ARGS__)
#define SSWAP(...) sswap_(__VA_ARGS__)
#define dswap(...) dswap_(__VA_ARGS__)
#define DSWAP(...) dswap_(__VA_ARGS__)
#define saxpy(...) saxpy_(__VA_ARGS__)
#define SAXPY(...) saxpy_(__VA_ARGS__)
#define daxpy(...) daxpy_(__VA_ARGS__)
#define DAXPY(...) daxpy_(__VA_ARGS__)
#define saxpby(...) saxpby_(__VA_ARGS__)
#define SAXPBY(...) saxpby_(__VA_ARGS__)
#define daxpby(...) daxpby_(__VA_ARGS__)
#define DAXPBY(...) daxpby_(__VA_ARGS__)
#define srot(...) srot_(__VA_ARGS__)
#define SROT(...) srot_(__VA_ARGS__)
#define drot(...) drot_(__VA_ARGS__)
#define DROT(...) drot_(__VA_ARGS__)
#define srotg(...) srotg_(__VA_ARGS__)
#define SROTG(...) srotg_(__VA_ARGS__)
#define drotg(...) drotg_(__VA_ARGS__)
#define DROTG(...) drotg_(__VA_ARGS__)
#define srotm(...) srotm_(__VA_ARGS__)
#define SROTM(...) srotm_(__VA_ARGS__)
#define drotm(...) drotm_(__VA_ARGS__)
#define DROTM(...) drotm_(__VA_ARGS__)
#define srotmg(...) srotmg_(__VA_ARGS__)
#define SROTMG(...) srotmg_(__VA_ARGS__)
#define drotmg(...) drotmg_(__VA_ARGS__)
#define DROTMG(...) drotmg_(__VA_ARGS__)
#define dsdot(...) dsdot_(__VA_ARGS__)
#define DSDOT(...) dsdot_(__VA_ARGS__)
#define sdsdot(...) sdsdot_(__VA_ARGS__)
#define SDSDOT(...) sdsdot_(__VA_ARGS__)
#define sdot(...) sdot_(__VA_ARGS__)
#define SDOT(...) sdot_(__VA_ARGS__)
#define ddot(...) ddot_(__VA_ARGS__)
#define DDOT(...) ddot_(__VA_ARGS__)
#define sasum(...) sasum_(__VA_ARGS__)
#define SASUM(...) sasum_(__VA_ARGS__)
#define dasum(...) dasum_(__VA_ARGS__)
#define DASUM(...) dasum_(__VA_ARGS__)
#define snrm2(...) snrm2_(__VA_ARGS__)
#define SNRM2(...) snrm2_(__VA_ARGS__)
#define dnrm2(...) dnrm2_(__VA_ARGS__)
#define DNRM2(...) dnrm2_(__VA_ARGS__)
#define sgemv(...) sgemv_(__VA_ARGS__)
#define SGEMV(...) sgemv_(__VA_ARGS__)
#define dgemv(...) dgemv_(__VA_ARGS__)
#define DGEMV(...) dgemv_(__VA_ARGS__)
#define sgbmv(...) sgbmv_(__VA_ARGS__)
#define SGBMV(...) sgbmv_(__VA_ARGS__)
#define dgbmv(...) dgbmv_(__VA_ARGS__)
#define DGBMV(...) dgbmv_(__VA_ARGS__)
#define sger(...) sger_(__VA_ARGS__)
#define SGER(...) sger_(__VA_ARGS__)
#define dger(...) dger_(__VA_ARGS__)
#define DGER(...) dger_(__VA_ARGS__)
#define ssymv(...) ssymv_(__VA_ARGS__)
#define SSYMV(...) ssymv_(__VA_ARGS__)
#define dsymv(...) dsymv_(__VA_ARGS__)
#define DSYMV(...) dsymv_(__VA_ARGS__)
#define ssbmv(...) ssbmv_(__VA_ARGS__)
#define SSBMV(...) ssbmv_(__VA_ARGS__)
#define dsbmv(...) dsbmv_(__VA_ARGS__)
#define DSBMV(...) dsbmv_(__VA_ARGS__)
#define sspmv(...) sspmv_(__VA_ARGS__)
#define SSPMV(...) sspmv_(__VA_ARGS__)
#define dspmv(...) dspmv_(__VA_ARGS__)
#define DSPMV(...) dspmv_(__VA_ARGS__)
#define ssyr(...) ssyr_(__VA_ARGS__)
#define SSYR(...) ssyr_(__VA_ARGS__)
#define dsyr(...) dsyr_(__VA_ARGS__)
#define DSYR(...) dsyr_(__VA_ARGS__)
#define sspr(...) sspr_(__VA_ARGS__)
#define SSPR(...) sspr_(__VA_ARGS__)
#define dspr(...) dspr_(__VA_ARGS__)
#define DSPR(...) dspr_(__VA_ARGS__)
#define ssyr2(...) ssyr2_(__VA_ARGS__)
#define SSYR2(...) ssyr2_(__VA_ARGS__)
#define dsyr2(...) dsyr2_(__VA_ARGS__)
#define DSYR2(...) dsyr2_(__VA_ARGS__)
#define sspr2(...) sspr2_(__VA_ARGS__)
#define SSPR2(...) sspr2_(__VA_ARGS__)
#define dspr2(...) dspr2_(__VA_ARGS__)
#define DSPR2(...) dspr2_(__VA_ARGS__)
#define strmv(...) strmv_(__VA_ARGS__)
#define STRMV(...) strmv_(__VA_ARGS__)
#define dtrmv(...) dtrmv_(__VA_ARGS__)
#define DTRMV(...) dtrmv_(__VA_ARGS__)
#define strsv(...) strsv_(__VA_ARGS__)
#define STRSV(...) strsv_(__VA_ARGS__)
#define dtrsv(...) dtrsv_(__VA_ARGS__)
#define DTRSV(...) dtrsv_(__VA_ARGS__)
#define stbmv(...) stbmv_(__VA_ARGS__)
#define STBMV(...) stbmv_(__VA_ARGS__)
#define dtbmv(...) dtbmv_(__VA_ARGS__)
#define DTBMV(...) dtbmv_(__VA_ARGS__)
#define stbsv(...) stbsv_(__VA_ARGS__)
#define STBSV(...) stbsv_(__VA_ARGS__)
#define dtbsv(...) dtbsv_(__VA_ARGS__)
#define DTBSV(...) dtbsv_(__VA_ARGS__)
#define stpmv(...) stpmv_(__VA_ARGS__)
#define STPMV(...) stpmv_(__VA_ARGS__)
#define dtpmv(...) dtpmv_(__VA_ARGS__)
#define DTPMV(...) dtpmv_(__VA_ARGS__)
#define stpsv(...) stpsv_(__VA_ARGS__)
#define STPSV(...) stpsv_(__VA_ARGS__)
#define dtpsv(...) dtpsv_(__VA_ARGS__)
#define DTPSV(...) dtpsv_(__VA_ARGS__)
#define sgemm(...) sgemm_(__VA_ARGS__)
#define SGEMM(...) sgemm_(__VA_ARGS__)
#define dgemm(...) dgemm_(__VA_ARGS__)
#define DGEMM(...) dgemm_(__VA_ARGS__)
#define ssymm(...) ssymm_(__VA_ARGS__)
#define SSYMM(...) ssymm_(__VA_ARGS__)
#define dsymm(...) dsymm_(__VA_ARGS__)
#define DSYMM(...) dsymm_(__VA_ARGS__)
#define ssyrk(...) ssyrk_(__VA_ARGS__)
#define SSYRK(...) ssyrk_(__VA_ARGS__)
#define dsyrk(...) dsyrk_(__VA_ARGS__)
#define DSYRK(...) dsyrk_(__VA_ARGS__)
#define ssyr2k(...) ssyr2k_(__VA_ARGS__)
#define SSYR2K(...) ssyr2k_(__VA_ARGS__)
#define dsyr2k(...) dsyr2k_(__VA_ARGS__)
#define DSYR2K(...) dsyr2k_(__VA_ARGS__)
#define strmm(...) strmm_(__VA_ARGS__)
#define STRMM(...) strmm_(__VA_ARGS__)
#define dtrmm(...) dtrmm_(__VA_ARGS__)
#define DTRMM(...) dtrmm_(__VA_ARGS__)
#define strsm(...) strsm_(__VA_ARGS__)
#define STRSM(...) strsm_(__VA_ARGS__)
#define dtrsm(...) dtrsm_(__VA_ARGS__)
#define DTRSM(...) dtrsm_(__VA_ARGS__)
#define sgetrf(...) sgetrf_(__VA_ARGS__)
#define SGETRF(...) sgetrf_(__VA_ARGS__)
#define dgetrf(...) dgetrf_(__VA_ARGS__)
#define DGETRF(...) dgetrf_(__VA_ARGS__)
#define sgetrs(...) sgetrs_(__VA_ARGS__)
#define SGETRS(...) sgetrs_(__VA_ARGS__)
#define dgetrs(...) dgetrs_(__VA_ARGS__)
#define DGETRS(...) dgetrs_(__VA_ARGS__)
#define sgesv(...) sgesv_(__VA_ARGS__)
#define SGESV(...) sgesv_(__VA_ARGS__)
#define dgesv(...) dgesv_(__VA_ARGS__)
#define DGESV(...) dgesv_(__VA_ARGS__)
#define spotrf(...) spotrf_(__VA_ARGS__)
#define SPOTRF(...) spotrf_(__VA_ARGS__)
#define dpotrf(...) dpotrf_(__VA_ARGS__)
#define DPOTRF(...) dpotrf_(__VA_ARGS__)
#define spotrs(...) spotrs_(__VA_ARGS__)
#define SPOTRS(...) spotrs_(__VA_ARGS__)
#define dpotrs(...) dpotrs_(__VA_ARGS__)
#define DPOTRS(...) dpotrs_(__VA_ARGS__)
#define sposv(...) sposv_(__VA_ARGS__)
#define SPOSV(...) sposv_(__VA_ARGS__)
#define dposv(...) dposv_(__VA_ARGS__)
#define DPOSV(...) dposv_(__VA_ARGS__)
#define isamax(...) isamax_(__VA_ARGS__)
#define ISAMAX(...) isamax_(__VA_ARGS__)
#define idamax(...) idamax_(__VA_ARGS__)
#define IDAMAX(...) idamax_(__VA_ARGS__)
#define isamin(...) isamin_(__VA_ARGS__)
#define ISAMIN(...) isamin_(__VA_ARGS__)
#define idamin(...) idamin_(__VA_ARGS__)
#define IDAMIN(...) idamin_(__VA_ARGS__)
