// SPDX-License-Identifier: MIT
// Last part of the node test: one child's three entry planes on one clock, and its three exit
// planes on the next.
//
// planes_i and slopes_i are due with valid_i[0], offsets_i a clock later, and near_i 3 clocks after
// the exit planes. The results come a clock after that.
`default_nettype none

module rta_node_lane (
    input  wire         clk_i,
    input  wire  [ 3:0] valid_i,    // bit n: planes came n clocks ago
    input  wire  [ 3:0] exit_i,     // the same for whether they were exit planes
    input  wire  [23:0] planes_i,   // these three are by axis
    input  wire  [53:0] slopes_i,
    input  wire  [65:0] offsets_i,
    input  wire  [11:0] near_i,     // the least position of interest; 2048 or more for none
    output logic        hit_o,
    output logic [ 7:0] entry_o     // the top bits of the position where the ray enters
);
  logic [59:0] rises1;
  logic [35:0] crossings2;  // by axis, from crossing()
  logic [10:0] x, y, z, last3, entry4;
  logic outside3, outside4;

  // Where the ray crosses a plane, clamped to the window, and above it a bit for a box that lies
  // outside the window. Exits are inverted, so that the same maximum finds the first of them.
  function automatic logic [11:0] crossing(input logic [21:0] position, input logic is_exit);
    if (position[21]) crossing = {12{is_exit}};
    else if (position[20:11] != 0) crossing = {12{!is_exit}};
    else crossing = {1'b0, position[10:0] ^ {11{is_exit}}};
  endfunction

  assign {z, y, x} = {crossings2[34:24], crossings2[22:12], crossings2[10:0]};

  always_ff @(posedge clk_i) begin
    if (valid_i[0])
      for (int a = 0; a < 3; a++)
        rises1[20*a+:20] <= 20'((26'(planes_i[8*a+:8]) * 26'(slopes_i[18*a+:18])) >> 6);
    if (valid_i[1])
      for (int a = 0; a < 3; a++)
        crossings2[12*a+:12] <= crossing(offsets_i[22*a+:22] + 22'(rises1[20*a+:20]), exit_i[1]);
    if (valid_i[2]) begin
      last3 <= x > y ? (x > z ? x : z) : (y > z ? y : z);
      outside3 <= crossings2[35] || crossings2[23] || crossings2[11];
    end
    if (valid_i[3] && !exit_i[3]) {outside4, entry4} <= {outside3, last3};
    if (valid_i[3] && exit_i[3]) begin
      hit_o   <= !outside4 && !outside3 && entry4 <= ~last3 && near_i <= {1'b0, ~last3};
      entry_o <= entry4[10:3];
    end
  end

  wire unused = &{exit_i[2], exit_i[0]};
endmodule
