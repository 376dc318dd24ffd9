! The kinds of C's types, and two of its characters.
module iso_c_binding
  integer, parameter :: c_bool = 1, c_char = 1, c_signed_char = 1, c_short = 2, c_int = 4, c_long = 8
  integer, parameter :: c_long_long = 8, c_size_t = 8, c_intptr_t = 8, c_ptrdiff_t = 8
  integer, parameter :: c_int8_t = 1, c_int16_t = 2, c_int32_t = 4, c_int64_t = 8
  integer, parameter :: c_float = 4, c_double = 8, c_float_complex = 4, c_double_complex = 8
  character, parameter :: c_null_char = achar(0), c_new_line = achar(10)
end module
