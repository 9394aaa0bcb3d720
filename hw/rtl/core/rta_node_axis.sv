// SPDX-License-Identifier: MIT
// Second part of the node test: for one axis, the line that takes a plane's number q to the
// position in the window where the ray crosses it, offset + q * slope / 64.
//
// The line for entry planes errs low and the one for exit planes errs high. A slope that is too
// steep for 18 bits is flattened, about the window's start for entries and its end for exits,
// which only widens a box within the window. So a ray that is parallel to the planes is no special
// case. One line a clock: start_i is due 1 clock after valid_i, slope_o comes after 6 and offset_o
// after 7.
`default_nettype none

module rta_node_axis (
    input  wire         clk_i,
    input  wire  [ 6:0] valid_i,     // bit n: a line was asked for n clocks ago
    input  wire  [ 6:0] exit_i,      // the same for whether it is for exit planes
    input  wire  [25:0] base_i,      // these two are from rta_node_frame
    input  wire  [ 5:0] fineness_i,
    input  wire  [ 4:0] power_i,     // R = 1.fraction * 2^power
    input  wire  [22:0] fraction_i,
    input  wire  [ 3:0] zoom_i,
    input  wire  [25:0] start_i,
    output logic [17:0] slope_o,
    output logic [21:0] offset_o     // signed
);
  localparam logic [11:0] WINDOW = 2048;
  localparam logic [11:0] EXIT_ROUNDING = 5;  // what truncating slope, product and offset can lose

  logic [25:0] padded1;
  logic [23:0] digits1;
  logic [ 4:0] power1;
  logic [ 5:0] gain1;  // power + zoom
  logic [ 6:0] limit1;  // the most gain that keeps the slope in 18 bits

  logic [33:0] low_low2;
  logic [23:0] low_high2;
  logic signed [26:0] high_low2;
  logic signed [15:0] high_high2;
  logic [50:0] start2, start3;
  logic [17:0] slope2, slope3, slope4, slope5;
  logic [6:0] headroom2;
  logic [5:0] gain2, excess2, shift3, shift4;
  logic [11:0] pivot3, pivot4, pivot5, pivot6;
  logic [49:0] depth3;
  logic [51:0] from_start4;
  logic [27:0] coarse5;
  logic [2:0] shift5;
  logic negative5, overflow5;
  logic [20:0] offset6;

  // Whether a, shifted right by 8 * bytes, has more than 28 signed bits.
  function automatic logic exceeds_28(input logic [53:0] a, input logic [2:0] bytes);
    exceeds_28 = ((a ^ {54{a[53]}}) & ({{27{1'b1}}, 27'b0} << {bytes, 3'b0})) != 0;
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i[0]) begin
      padded1 <= base_i + (exit_i[0] ? rta_traversal_pkg::PAD : -rta_traversal_pkg::PAD);
      {power1, digits1} <= {power_i, 1'b1, fraction_i};
      gain1 <= 6'(power_i) + 6'(zoom_i);
      limit1 <= 7'(fineness_i) + 7'd8;
    end
    if (valid_i[1]) begin
      // padded * R in four pieces, one to a multiplier
      low_low2 <= 34'(padded1[16:0]) * 34'(digits1[16:0]);
      low_high2 <= 24'(padded1[16:0]) * 24'(digits1[23:17]);
      high_low2 <= $signed(padded1[25:17]) * $signed({1'b0, digits1[16:0]});
      high_high2 <= $signed(padded1[25:17]) * $signed({1'b0, digits1[23:17]});
      start2 <= 51'($signed({start_i[25], start_i, 24'b0}) >>> power1);
      excess2 <= 7'(gain1) > limit1 ? gain1 - limit1[5:0] : '0;
      headroom2 <= 7'(gain1) > limit1 ? '0 : limit1 - 7'(gain1);
      {gain2, slope2} <= {gain1, digits1[23:6]};
    end
    if (valid_i[2]) begin
      depth3 <= {
        {high_high2, low_low2[33:17]} + {{6{high_low2[26]}}, high_low2} + 33'(low_high2),
        low_low2[16:0]
      };
      shift3 <= 6'd39 - gain2 + excess2;
      slope3 <= slope2 >> headroom2;
      pivot3 <= WINDOW >> excess2;
      start3 <= start2;
    end
    if (valid_i[3]) begin
      from_start4 <= {depth3[49], depth3, 1'b0} - {start3[50], start3};
      pivot4 <= exit_i[3] ? WINDOW + EXIT_ROUNDING - pivot3 : '0;
      {shift4, slope4} <= {shift3, slope3};
    end
    if (valid_i[4]) begin
      coarse5 <= 28'($signed({from_start4, 2'b0}) >>> {shift4[5:3], 3'b0});
      overflow5 <= exceeds_28({from_start4, 2'b0}, shift4[5:3]);
      {negative5, shift5, slope5, pivot5} <= {from_start4[51], shift4[2:0], slope4, pivot4};
    end
    if (valid_i[5]) begin
      // Saturated, the offset still keeps every plane on the same side of the window.
      if (overflow5 || ((coarse5[27:20] ^ {8{negative5}}) >> shift5) != 0)
        offset6 <= {negative5, {20{!negative5}}};
      else offset6 <= 21'(coarse5 >> shift5);
      {slope_o, pivot6} <= {slope5, pivot5};
    end
    if (valid_i[6]) offset_o <= {offset6[20], offset6} + 22'(pivot6);
  end

  wire unused = &{exit_i[6:4], exit_i[2:1]};
endmodule
