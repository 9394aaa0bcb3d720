// SPDX-License-Identifier: MIT
// The floating-point operators side by side, for fp.cc.
`default_nettype none

module fp (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         valid_i,
    input  wire  [31:0] a_i,
    input  wire  [31:0] b_i,
    input  wire  [31:0] xj_i,
    input  wire  [31:0] yj_i,
    input  wire  [31:0] xk_i,
    input  wire  [31:0] yk_i,
    output logic [ 2:0] valid_o,     // of the next three
    output logic [31:0] sum_o,
    output logic [31:0] product_o,
    output logic [31:0] quotient_o,
    output logic [ 1:0] side_o,
    output logic [ 9:0] scale_o,
    output logic [23:0] rounded_o,
    output logic        less_o,      // these three: at once, of xj and xk
    output logic [31:0] minimum_o,
    output logic [31:0] maximum_o
);
  rta_fp_add adder (.*, .valid_o(valid_o[0]));
  rta_fp_mul multiplier (.*, .valid_o(valid_o[1]));
  rta_fp_div divider (.*, .valid_o(valid_o[2]));
  rta_fp_edge edge_function (.*);

  assign less_o = rta_fp_pkg::less(xj_i, xk_i);
  assign minimum_o = rta_fp_pkg::minimum(xj_i, xk_i);
  assign maximum_o = rta_fp_pkg::maximum(xj_i, xk_i);
endmodule
