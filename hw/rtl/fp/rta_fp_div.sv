// SPDX-License-Identifier: MIT
// Canonical a / b, by two steps of long division with very wide digits.
//
// A table gives a reciprocal r that is less than 1 / b by at most 2^-15 of it. Each digit is the
// remainder times r, so never too large. Two of them come within 1.1 ulp of the quotient, and the
// exact remainder at the next midpoint settles the rounding: no quotient lies on a midpoint.
//
// Takes operands in any clock. valid_o follows valid_i by DIV_CLOCKS, and quotient_o holds until
// the next result.
`default_nettype none

module rta_fp_div (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         valid_i,
    input  wire  [31:0] a_i,
    input  wire  [31:0] b_i,
    output logic        valid_o,
    output logic [31:0] quotient_o
);
  logic [7:1] valid;
  always_ff @(posedge clk_i) {valid_o, valid} <= rst_i ? 8'd0 : {valid, valid_i};

  // The chords of 2^18 / b over 512 intervals, as {start, fall}, lowered to stay under the curve.
  function automatic logic [27:0] chord(input int i);
    chord = {18'((1 << 27) / (512 + i) - 2), 10'((1 << 27) / ((512 + i) * (513 + i)) + 1)};
  endfunction

  // The table is a case statement, which synthesis makes a ROM of without needing an initial value.
  // A loop cannot write case items, so these macros write all 512.
  `define RTA_CHORD(i) 9'(i): chord1 <= chord(i);
  `define RTA_CHORDS_2(i) `RTA_CHORD(i) `RTA_CHORD(i + 1)
  `define RTA_CHORDS_8(i) \
    `RTA_CHORDS_2(i) `RTA_CHORDS_2(i + 2) `RTA_CHORDS_2(i + 4) `RTA_CHORDS_2(i + 6)
  `define RTA_CHORDS_32(i) \
    `RTA_CHORDS_8(i) `RTA_CHORDS_8(i + 8) `RTA_CHORDS_8(i + 16) `RTA_CHORDS_8(i + 24)
  `define RTA_CHORDS_128(i) \
    `RTA_CHORDS_32(i) `RTA_CHORDS_32(i + 32) `RTA_CHORDS_32(i + 64) `RTA_CHORDS_32(i + 96)

  // 1: look up the chord.
  logic [31:0] a1, b1;
  logic [27:0] chord1;
  always_ff @(posedge clk_i)
    if (valid_i) begin
      {a1, b1} <= {a_i, b_i};
      case (b_i[22:14])
        `RTA_CHORDS_128(0)
        `RTA_CHORDS_128(128)
        `RTA_CHORDS_128(256)
        `RTA_CHORDS_128(384)
      endcase
    end

  // 2: classify the operands.
  function automatic logic [2:0] classify(input logic [31:0] a, input logic [31:0] b);
    logic infinite, zero;
    infinite = !rta_fp_pkg::is_finite(a) || rta_fp_pkg::is_zero(b);
    zero = !rta_fp_pkg::is_finite(b) || rta_fp_pkg::is_zero(a);
    classify = {rta_fp_pkg::is_nan(a) || rta_fp_pkg::is_nan(b) || (infinite && zero), infinite,
                zero};
  endfunction

  logic [23:0] a2, b2;
  logic [17:0] start2;
  logic [9:0] fall2, exponent2;
  logic [2:0] special2;
  logic sign2, below_one2;
  always_ff @(posedge clk_i)
    if (valid[1]) begin
      {a2, b2} <= {rta_fp_pkg::significand(a1), rta_fp_pkg::significand(b1)};
      {start2, fall2} <= chord1;
      below_one2 <= a1[22:0] < b1[22:0];
      exponent2 <= 10'(a1[30:23]) - 10'(b1[30:23]);
      special2 <= classify(a1, b1);
      sign2 <= a1[31] != (b1[31] && !rta_fp_pkg::is_zero(b1));
    end

  // 3: interpolate r, and scale a so that the quotient lies in [1, 2).
  // From here on, the "head" of the result is {special, sign, exponent}.
  logic [24:0] a3;
  logic [23:0] b3;
  logic [17:0] r3;
  logic [13:0] head3;
  always_ff @(posedge clk_i)
    if (valid[2]) begin
      a3 <= below_one2 ? {a2, 1'b0} : {1'b0, a2};
      b3 <= b2;
      r3 <= start2 - 18'((24'(fall2) * 24'(b2[13:0])) >> 14);
      head3 <= {special2, sign2, exponent2 + (below_one2 ? 10'd126 : 10'd127)};
    end

  // 4: the first digit, in units of 2^-15.
  logic [10:0] a4;
  logic [23:0] b4;
  logic [17:0] r4;
  logic [15:0] first4;
  logic [13:0] head4;
  always_ff @(posedge clk_i)
    if (valid[3]) begin
      first4 <= 16'((36'(a3[24:7]) * 36'(r3)) >> 19);
      {a4, b4, r4, head4} <= {a3[10:0], b3, r3, head3};
    end

  // Both remainders fit in 26 bits, so the bits above are never computed.
  function automatic logic [25:0] remainder(input logic [25:0] dividend, input logic [15:0] digit,
                                            input logic [23:0] divisor);
    remainder = dividend - 26'(digit) * 26'(divisor[17:0]);
    remainder[25:18] = remainder[25:18] - digit[7:0] * 8'(divisor[23:18]);
  endfunction

  // 5: its remainder, in units of 2^-38.
  logic [25:0] rest5;
  logic [23:0] b5;
  logic [17:0] r5;
  logic [14:0] first5;
  logic [13:0] head5;
  always_ff @(posedge clk_i)
    if (valid[4]) begin
      rest5 <= remainder({a4, 15'd0}, first4, b4);
      {b5, r5, first5, head5} <= {b4, r4, first4[14:0], head4};
    end

  // 6: the second digit, in ulps.
  logic [23:0] b6;
  logic [16:0] rest6;
  logic [14:0] first6;
  logic [13:0] head6;
  logic [10:0] second6;
  always_ff @(posedge clk_i)
    if (valid[5]) begin
      second6 <= 11'((36'(rest5[25:8]) * 36'(r5)) >> 25);
      {b6, rest6, first6, head6} <= {b5, rest5[16:0], first5, head5};
    end

  // 7: does the quotient lie beyond the next midpoint?
  logic [22:0] fraction7;
  logic [13:0] head7;
  logic round_up7;
  always_ff @(posedge clk_i)
    if (valid[6]) begin
      round_up7 <= remainder({rest6, 9'd0}, {4'd0, second6, 1'b1}, b6) >> 25 == 26'd0;
      fraction7 <= {first6, 8'd0} + 23'(second6);
      head7 <= head6;
    end

  // 8: round. A carry here only lifts an estimate that fell short of 1, so it is dropped.
  always_ff @(posedge clk_i)
    if (valid[7])
      quotient_o <= rta_fp_pkg::pack(head7[13:11], head7[10], head7[9:0],
                                     fraction7 + 23'(round_up7), 1'b0, 1'b1);
endmodule
