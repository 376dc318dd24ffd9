! The standard's names for kinds, units and the conditions of input.
module iso_fortran_env
  integer, parameter :: int8 = 1, int16 = 2, int32 = 4, int64 = 8, real32 = 4, real64 = 8, real128 = 16
  integer, parameter :: error_unit = 0, input_unit = 5, output_unit = 6, iostat_end = -1, iostat_eor = -2
  integer, parameter :: character_storage_size = 8, file_storage_size = 8, numeric_storage_size = 32
end module
