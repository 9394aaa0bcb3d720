// SPDX-License-Identifier: MIT
// A bound on the depth t * |d[kz]| of any hit whose rounded t is t_i, from above or from below.
//
// It is not canonical and need not be tight, so one multiplier does: both factors and the product
// are cut to 17 bits of fraction, which loses less than 6 units in the last place. A tiny t may
// have been flushed from either side of zero, and is replaced by 2^-123 or -2^-123.
//
// Takes operands in any clock. depth_o shows two clocks later, and is never a NaN.
`default_nettype none

module rta_depth_bound #(
    parameter bit UPPER = 1
) (
    input  wire         clk_i,
    input  wire         valid_i,
    input  wire  [24:0] t_i,          // the exponent and the high fraction bits of each
    input  wire  [24:0] major_i,
    input  wire         unbounded_i,
    output logic [31:0] depth_o
);
  localparam logic [7:0] TINY = 8'd4;
  localparam logic [26:0] MARGIN = UPPER ? 27'd8 : -27'd1;

  logic [18:0] product;
  logic [9:0] exponent;
  logic valid, infinite, negative;

  always_ff @(posedge clk_i) begin
    valid <= valid_i;
    if (valid_i) begin
      product <= 19'((36'({1'b1, t_i[16:0]}) * 36'({1'b1, major_i[16:0]})) >> 17);
      exponent <= {2'b00, t_i[24:17] < TINY ? TINY : t_i[24:17]} + 10'(major_i[24:17]) -
          10'd127;
      infinite <= unbounded_i || (UPPER && &t_i[24:17]);
      negative <= !UPPER && (unbounded_i || t_i[24:17] < TINY);
    end
    if (valid)
      depth_o <= pack(
          MARGIN + (product[18] ? {exponent + 10'd1, product[17:1]} : {exponent, product[16:0]}),
          infinite, negative
      );
  end

  function automatic logic [31:0] pack(input logic [26:0] bound, input logic is_infinite,
                                       input logic sign);
    pack = rta_fp_pkg::pack({1'b0, is_infinite, 1'b0}, sign, bound[26:17], {bound[16:0], 6'd0},
                            1'b0, 1'b0);
  endfunction
endmodule
