// SPDX-License-Identifier: MIT
// Canonical a + b. To subtract, pass rta_fp_pkg::negate(b).
//
// Takes operands in any clock. valid_o follows valid_i by ADD_CLOCKS, and sum_o holds until the
// next result.
`default_nettype none

module rta_fp_add (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         valid_i,
    input  wire  [31:0] a_i,
    input  wire  [31:0] b_i,
    output logic        valid_o,
    output logic [31:0] sum_o
);
  logic [4:1] valid;
  always_ff @(posedge clk_i) {valid_o, valid} <= rst_i ? 5'd0 : {valid, valid_i};

  // 1: order the operands by magnitude.
  logic [31:0] major1;
  logic [22:0] minor1;
  logic [7:0] minor_exponent1;
  logic subtract1;
  always_ff @(posedge clk_i)
    if (valid_i) begin
      if (a_i[30:0] < b_i[30:0]) {major1, minor_exponent1, minor1} <= {b_i, a_i[30:0]};
      else {major1, minor_exponent1, minor1} <= {a_i, b_i[30:0]};
      subtract1 <= a_i[31] != b_i[31];
    end

  // 2: align the minor one, keeping a guard, a round and a sticky bit.
  function automatic logic [26:0] align(input logic [22:0] fraction, input logic [7:0] distance,
                                        input logic zero);
    logic [25:0] x;
    logic sticky;
    x = {1'b1, fraction, 2'b00};
    sticky = 1'b0;
    if (distance[0]) x = x >> 1;
    if (distance[1]) {x, sticky} = {x >> 2, x[1]};
    if (distance[2]) {x, sticky} = {x >> 4, sticky || x[3:0] != 4'd0};
    if (distance[3]) {x, sticky} = {x >> 8, sticky || x[7:0] != 8'd0};
    if (distance[4]) {x, sticky} = {x >> 16, sticky || x[15:0] != 16'd0};
    // From 26 places on, the minor operand cannot change the rounded sum.
    align = zero || distance[7:5] != 3'd0 ? 27'd0 : {x, sticky};
  endfunction

  logic [31:0] major2;
  logic [26:0] minor2;
  logic subtract2, nan2;
  always_ff @(posedge clk_i)
    if (valid[1]) begin
      major2 <= major1;
      minor2 <= align(minor1, major1[30:23] - minor_exponent1, minor_exponent1 == 8'h00);
      subtract2 <= subtract1;
      nan2 <= rta_fp_pkg::is_nan(major1) || (subtract1 && minor_exponent1 == 8'hff);
    end

  // 3: add, and find the leading one.
  function automatic logic [32:0] add(input logic [23:0] major, input logic [26:0] minor,
                                      input logic subtract);
    logic [27:0] total;
    total = 28'(({1'b0, major, 4'b0001} + ({1'b0, minor, 1'b0} ^ {29{subtract}})) >> 1);
    add = {rta_fp_pkg::leading_zeros32({total[27:2], 6'b100000}), total};
  endfunction

  logic [27:0] total3;
  logic [7:0] exponent3;
  logic [4:0] zeros3;
  logic sign3, nan3;
  always_ff @(posedge clk_i)
    if (valid[2]) begin
      {zeros3, total3} <= add(rta_fp_pkg::significand(major2), minor2, subtract2);
      {sign3, exponent3} <= major2[31:23];
      nan3 <= nan2;
    end

  // 4: normalize. The low bits survive only the shortest shifts, so those come last.
  function automatic logic [25:0] normalize(input logic [27:0] total, input logic [4:0] zeros);
    logic [27:0] x;
    x = total;
    if (zeros[4]) x = {x[11:2], 18'd0};
    if (zeros[3]) x = {x[19:2], 10'd0};
    if (zeros[2]) x = {x[23:2], 6'd0};
    if (zeros[1]) x = x << 2;
    if (zeros[0]) x = x << 1;
    normalize = {x[27:3], x[2:0] != 3'd0};
  endfunction

  logic [22:0] fraction4;
  logic [9:0] exponent4;
  logic sign4, nonzero4, half4, sticky4, nan4, infinite4, zero4;
  always_ff @(posedge clk_i)
    if (valid[3]) begin
      {nonzero4, fraction4, half4, sticky4} <= normalize(total3, zeros3);
      exponent4 <= 10'(exponent3) + 10'd1 - 10'(zeros3);
      {sign4, nan4, infinite4, zero4} <= {sign3, nan3, exponent3 == 8'hff, exponent3 == 8'h00};
    end

  // 5: round to nearest-even.
  always_ff @(posedge clk_i)
    if (valid[4])
      sum_o <= rta_fp_pkg::pack({nan4, infinite4, zero4 || !nonzero4}, sign4, exponent4, fraction4,
                                half4 && (sticky4 || fraction4[0]), 1'b0);
endmodule
