// SPDX-License-Identifier: MIT
// The exact product of two significands, cut to suit 18-bit multipliers.
//
// Takes operands in any clock. product_o is ready PRODUCT_CLOCKS after valid_i, and holds until
// the next result.
`default_nettype none

module rta_fp_product (
    input  wire         clk_i,
    input  wire         valid_i,
    input  wire  [23:0] a_i,
    input  wire  [23:0] b_i,
    output logic [47:0] product_o
);
  logic valid;
  logic [35:0] low;
  logic [23:0] middle_a, middle_b;
  logic [11:0] high;

  always_ff @(posedge clk_i) begin
    valid <= valid_i;
    if (valid_i) begin
      low <= a_i[17:0] * b_i[17:0];
      middle_a <= a_i[23:18] * b_i[17:0];
      middle_b <= a_i[17:0] * b_i[23:18];
      high <= a_i[23:18] * b_i[23:18];
    end
    if (valid) product_o <= {{high, low[35:18]} + {5'd0, 25'(middle_a) + 25'(middle_b)}, low[17:0]};
  end
endmodule
