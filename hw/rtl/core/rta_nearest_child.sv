// SPDX-License-Identifier: MIT
// Picks, among a node's children that are left, the one that the ray enters first.
//
// A tournament tree of three levels. One node a clock; the result comes after 3 clocks.
`default_nettype none

module rta_nearest_child (
    input  wire         clk_i,
    input  wire  [ 2:0] valid_i,    // bit n: a node came n clocks ago
    input  wire  [ 7:0] left_i,     // not zero
    input  wire  [63:0] entries_i,
    output logic [ 2:0] child_o,
    output logic [ 7:0] entry_o
);
  // A contestant is {child, gone, entry}.
  logic [47:0] round1;
  logic [23:0] round2;
  logic unused_gone;

  function automatic logic [11:0] winner(input logic [23:0] pair);
    winner = pair[20:12] < pair[8:0] ? pair[23:12] : pair[11:0];
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i[0])
      for (int i = 0; i < 8; i += 2)
        round1[6*i+:12] <= winner(
            {3'(i + 1), !left_i[i+1], entries_i[8*i+8+:8], 3'(i), !left_i[i], entries_i[8*i+:8]}
        );
    if (valid_i[1]) round2 <= {winner(round1[47:24]), winner(round1[23:0])};
    if (valid_i[2]) {child_o, unused_gone, entry_o} <= winner(round2);
  end
endmodule
