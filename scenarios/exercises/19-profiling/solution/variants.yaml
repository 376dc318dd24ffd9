hints_only:
  from: starter
  replace:
    "void expose(float *restrict out, const float *restrict in, int side) {": |-
      void expose(float *restrict out, const float *restrict in, int side) {
          float average = mean(in, side * side);
    "/ mean(in, side * side)": "/ average"
    "*= pow(cos(0.5 - 1.0 * column / side), 2.2)": "*= factors[column]"
    "void shade(float *image, int side) {": |-
      void shade(float *image, int side) {
          static double factors[1000];
          for (int i = 0; i < side; i++) factors[i] = pow(cos(0.5 - 1.0 * i / side), 2.2);
wrong:
  only the mean is kept:
    replace: {"*= light[column]": "*= pow(cos(0.5 - 1.0 * column / side), 2.2)"}
  only the factors are kept:
    replace: {"/ brightness": "/ mean(in, side * side)"}
  the mean is of one row:
    replace: {"mean(in, side * side)": "mean(in, side)"}
