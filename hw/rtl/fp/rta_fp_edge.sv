// SPDX-License-Identifier: MIT
// The edge function E = x[j] * y[k] - y[j] * x[k] of docs/arithmetic.md, and its side.
//
// Both products are exact. Their difference is rounded as binary64 would round it, and then to 24
// bits, so that |E| comes out as (1 + rounded_o / 2^23) * 2^(scale_o - 320), where scale_o - 320
// is ilogb of the binary64 value. For E = 0, both are zero.
//
// Takes finite, flushed operands in any clock, best straight from registers. The outputs are ready
// EDGE_CLOCKS after valid_i, and hold until the next result.
`default_nettype none

module rta_fp_edge (
    input  wire         clk_i,
    input  wire         valid_i,
    input  wire  [31:0] xj_i,
    input  wire  [31:0] yj_i,
    input  wire  [31:0] xk_i,
    input  wire  [31:0] yk_i,
    output logic [ 1:0] side_o,    // {negative, positive}
    output logic [ 9:0] scale_o,
    output logic [23:0] rounded_o  // at most 2^23
);
  logic [7:1] valid;
  always_ff @(posedge clk_i) valid <= {valid[6:1], valid_i};

  // 1 and 2: the products, and the side that the top-left rule would give.
  logic [47:0] left2, right2;
  rta_fp_product left (
      .clk_i, .valid_i, .a_i(rta_fp_pkg::significand(xj_i)), .b_i(rta_fp_pkg::significand(yk_i)),
      .product_o(left2)
  );
  rta_fp_product right (
      .clk_i, .valid_i, .a_i(rta_fp_pkg::significand(yj_i)), .b_i(rta_fp_pkg::significand(xk_i)),
      .product_o(right2)
  );

  // Zero stands for a product of zero.
  function automatic logic [8:0] exponent_sum(input logic [7:0] a, input logic [7:0] b);
    exponent_sum = a == 8'd0 || b == 8'd0 ? 9'd0 : 9'(a) + 9'(b);
  endfunction

  function automatic logic [1:0] side_of_difference(input logic [31:0] a, input logic [31:0] b);
    side_of_difference = a == b ? 2'b00 : rta_fp_pkg::precedes(a, b) ? 2'b10 : 2'b01;
  endfunction

  logic [8:0] left_exponent1, right_exponent1, major_exponent2, minor_exponent2;
  logic [1:0] y_side1, x_side1, tie2;
  logic left_sign1, right_sign1, swap2, sign2, subtract2;
  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      left_exponent1 <= exponent_sum(xj_i[30:23], yk_i[30:23]);
      right_exponent1 <= exponent_sum(yj_i[30:23], xk_i[30:23]);
      {left_sign1, right_sign1} <= {xj_i[31] != yk_i[31], yj_i[31] == xk_i[31]};
      {y_side1, x_side1} <= {side_of_difference(yj_i, yk_i), side_of_difference(xk_i, xj_i)};
    end
    if (valid[1]) begin
      if (left_exponent1 < right_exponent1)
        {swap2, sign2, major_exponent2, minor_exponent2} <=
            {1'b1, right_sign1, right_exponent1, left_exponent1};
      else
        {swap2, sign2, major_exponent2, minor_exponent2} <=
            {1'b0, left_sign1, left_exponent1, right_exponent1};
      subtract2 <= left_sign1 != right_sign1;
      tie2 <= y_side1 != 2'b00 ? y_side1 : x_side1;
    end
  end

  // 3: order the products by exponent. From here on, the "head" is {tie, sign, exponent}.
  logic [47:0] major3, minor3;
  logic [8:0] distance3;
  logic [11:0] head3;
  logic subtract3;
  always_ff @(posedge clk_i)
    if (valid[2]) begin
      major3 <= major_exponent2 == 9'd0 ? 48'd0 : swap2 ? right2 : left2;
      minor3 <= minor_exponent2 == 9'd0 ? 48'd0 : swap2 ? left2 : right2;
      distance3 <= major_exponent2 - minor_exponent2;
      {head3, subtract3} <= {tie2, sign2, major_exponent2, subtract2};
    end

  // 4: align the minor one, keeping eight guard bits and a sticky bit.
  function automatic logic [56:0] align(input logic [47:0] minor, input logic [8:0] distance);
    logic [55:0] x;
    logic sticky;
    x = {minor, 8'd0} >> distance[2:0];
    sticky = 1'b0;
    if (distance[3]) {x, sticky} = {x >> 8, x[7:0] != 8'd0};
    if (distance[4]) {x, sticky} = {x >> 16, sticky || x[15:0] != 16'd0};
    if (distance[5]) {x, sticky} = {x >> 32, sticky || x[31:0] != 32'd0};
    // From 64 places on, it cannot change the binary64 value.
    align = distance[8:6] != 3'd0 ? 57'd0 : {x, sticky};
  endfunction

  logic [47:0] major4;
  logic [56:0] minor4;
  logic [11:0] head4;
  logic subtract4;
  always_ff @(posedge clk_i)
    if (valid[3]) begin
      minor4 <= align(minor3, distance3);
      {major4, head4, subtract4} <= {major3, head3, subtract3};
    end

  // 5: add, giving {flipped, magnitude}. The minor product can only be the larger one if it was
  // shifted by one place at most.
  function automatic logic [58:0] add(input logic [47:0] major, input logic [56:0] minor,
                                      input logic subtract);
    logic [57:0] total;
    total = 58'(({1'b0, major, 10'd1} + ({1'b0, minor, 1'b0} ^ {59{subtract}})) >> 1);
    if (subtract && total[57]) add = {2'b10, minor[56:8] - {major, 1'b0}, total[7:0]};
    else add = {1'b0, total};
  endfunction

  logic [57:0] total5;
  logic [11:0] head5;
  logic flipped5;
  always_ff @(posedge clk_i)
    if (valid[4]) {flipped5, total5, head5} <= {add(major4, minor4, subtract4), head4};

  // 6: find the leading one, which is never below the first guard bit.
  logic [57:0] total6;
  logic [8:0] exponent6;
  logic [5:0] zeros6;
  logic [1:0] side6;
  logic zero6;
  always_ff @(posedge clk_i)
    if (valid[5]) begin
      if (total5[57:26] != 32'd0) zeros6 <= {1'b0, rta_fp_pkg::leading_zeros32(total5[57:26])};
      else zeros6 <= {1'b1, rta_fp_pkg::leading_zeros32({total5[25:8], 14'd0})};
      zero6 <= total5[57:8] == 50'd0;
      side6 <= total5[57:8] == 50'd0 ? head5[11:10] : head5[9] != flipped5 ? 2'b10 : 2'b01;
      {total6, exponent6} <= {total5, head5[8:0]};
    end

  // 7: normalize. After a cancellation of four places or more, only two guard bits can be set.
  function automatic logic [56:0] normalize(input logic [57:0] total, input logic [5:0] zeros);
    logic [57:0] x;
    x = total;
    if (zeros[5]) x[57:7] = x[57:7] << 32;
    if (zeros[4]) x[57:7] = x[57:7] << 16;
    if (zeros[3]) x[57:7] = x[57:7] << 8;
    if (zeros[2]) x[57:7] = x[57:7] << 4;
    normalize = 57'(x << zeros[1:0]);
  endfunction

  logic [22:0] fraction7;
  logic [27:0] middle7;  // the rest of a binary64 fraction, below half7
  logic [9:0] scale7;
  logic [3:0] tail7;
  logic [1:0] side7;
  logic half7, half_of_binary64_7;
  always_ff @(posedge clk_i)
    if (valid[6]) begin
      {fraction7, half7, middle7, half_of_binary64_7, tail7} <= normalize(total6, zeros6);
      scale7 <= zero6 ? 10'd0 : 10'(exponent6) + 10'd68 - 10'(zeros6);
      side7 <= side6;
    end

  // 8: round twice. The first rounding matters only where it lands on a tie for the second, or
  // carries all the way up.
  function automatic logic [33:0] round(input logic [9:0] scale, input logic [22:0] fraction,
                                        input logic half, input logic [27:0] middle,
                                        input logic last_half, input logic sticky);
    logic rises, falls, up, carries;
    logic [23:0] rounded;
    rises = &middle && last_half;
    falls = middle == 28'd0 && !(last_half && sticky);
    up = half ? fraction[0] || !falls : fraction[0] && rises;
    carries = &fraction && half && rises;
    rounded = 24'(fraction) + 24'(up);
    round = {scale + 10'(carries), rounded[23] && !carries, rounded[22:0]};
  endfunction

  always_ff @(posedge clk_i)
    if (valid[7]) begin
      {scale_o, rounded_o} <=
          round(scale7, fraction7, half7, middle7, half_of_binary64_7, tail7 != 4'd0);
      side_o <= side7;
    end
endmodule
