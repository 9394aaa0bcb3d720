// SPDX-License-Identifier: MIT
// Finds a floating-point depth in a node's window. One a clock; the result comes after 4 clocks.
//
// The depth is truncated to whole units, an error that the node's padding covers.
`default_nettype none

module rta_window_position (
    input  wire                          clk_i,
    input  wire                   [ 3:0] valid_i,    // bit n: a depth came n clocks ago
    input  wire                   [31:0] depth_i,
    input  wire rta_traversal_pkg::window_t   window_i,
    output logic                         before_o,   // it lies before the window: position 0
    output logic                         beyond_o,   // or after it: position 2047
    output logic                  [10:0] position_o
);
  logic [23:0] digits1;
  logic [ 9:0] shift1;  // negative for a depth that is beyond any window
  logic        negative1;
  logic [25:0] start1, start2;
  logic [27:0] units2;
  logic [28:0] from_start3;
  logic [3:0] zoom1, zoom2, zoom3;
  logic beyond;

  assign beyond = !from_start3[28] && (from_start3[27:9] & ({19{1'b1}} << ~zoom3)) != 0;

  always_ff @(posedge clk_i) begin
    if (valid_i[0]) begin
      {negative1, digits1} <= {depth_i[31], depth_i[30:23] != 0, depth_i[22:0]};
      shift1 <= 10'(window_i.scale) - 10'(depth_i[30:23]) - 10'd22;
      {start1, zoom1} <= {window_i.start, window_i.zoom};
    end
    if (valid_i[1]) begin
      units2 <= {1'b0, shift1[9] ? {27{1'b1}} : {digits1, 3'b0} >> shift1[8:0]} ^ {28{negative1}};
      {start2, zoom2} <= {start1, zoom1};
    end
    if (valid_i[2]) begin
      from_start3 <= {units2[27], units2} - {{3{start2[25]}}, start2};
      zoom3 <= zoom2;
    end
    if (valid_i[3]) begin
      {before_o, beyond_o} <= {from_start3[28], beyond};
      if (from_start3[28] || beyond) position_o <= {11{beyond}};
      else position_o <= 11'({from_start3[23:0], 2'b0} >> ~zoom3);
    end
  end
endmodule
