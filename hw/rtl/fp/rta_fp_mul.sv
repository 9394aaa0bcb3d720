// SPDX-License-Identifier: MIT
// Canonical a * b.
//
// Takes operands in any clock, best straight from registers. valid_o follows valid_i by
// MUL_CLOCKS, and product_o holds until the next result.
`default_nettype none

module rta_fp_mul (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         valid_i,
    input  wire  [31:0] a_i,
    input  wire  [31:0] b_i,
    output logic        valid_o,
    output logic [31:0] product_o
);
  logic [2:1] valid;
  always_ff @(posedge clk_i) {valid_o, valid} <= rst_i ? 3'd0 : {valid, valid_i};

  // 1 and 2: multiply the significands, and meanwhile add the exponents.
  logic [47:0] exact2;
  rta_fp_product significands (
      .clk_i,
      .valid_i,
      .a_i(rta_fp_pkg::significand(a_i)),
      .b_i(rta_fp_pkg::significand(b_i)),
      .product_o(exact2)
  );

  logic [8:0] exponent1;
  logic [9:0] exponent2;
  logic [2:0] special2;
  logic sign1, sign2, nan1, infinite1, zero1;
  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      sign1 <= a_i[31] != b_i[31];
      exponent1 <= 9'(a_i[30:23]) + 9'(b_i[30:23]);
      nan1 <= rta_fp_pkg::is_nan(a_i) || rta_fp_pkg::is_nan(b_i);
      infinite1 <= !rta_fp_pkg::is_finite(a_i) || !rta_fp_pkg::is_finite(b_i);
      zero1 <= rta_fp_pkg::is_zero(a_i) || rta_fp_pkg::is_zero(b_i);
    end
    if (valid[1]) begin
      sign2 <= sign1;
      exponent2 <= 10'(exponent1) - 10'd127;
      special2 <= {nan1 || (infinite1 && zero1), infinite1, zero1};
    end
  end

  // 3: normalize, and round to nearest-even.
  function automatic logic [31:0] round(input logic [2:0] special, input logic sign,
                                        input logic [9:0] exponent, input logic [47:0] exact);
    logic [22:0] fraction;
    logic half, sticky;
    {fraction, half} = exact[47] ? exact[46:23] : exact[45:22];
    sticky = exact[21:0] != 22'd0 || (exact[47] && exact[22]);
    round = rta_fp_pkg::pack(special, sign, exponent + 10'(exact[47]), fraction,
                             half && (sticky || fraction[0]), 1'b1);
  endfunction

  always_ff @(posedge clk_i) if (valid[2]) product_o <= round(special2, sign2, exponent2, exact2);
endmodule
