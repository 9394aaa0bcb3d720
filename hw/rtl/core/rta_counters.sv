// SPDX-License-Identifier: MIT
// The counters of struct rta_counters, read a granule at a time.
//
// An event counts one clock after its pulse. data_o follows index_i combinationally, and take_i
// restarts the two counters that it shows.
`default_nettype none

module rta_counters #(
    parameter int BITS = 36
) (
    input wire clk_i,
    input wire rst_i,

    input wire                         tracing_i,
    input wire                         ray_i,
    input wire rta_trace_pkg::events_t events_i,

    input  wire  [  3:0] index_i,
    input  wire          take_i,
    output logic [127:0] data_o
);
  localparam int FIRST_UNIT = 8;
  localparam int COUNTERS = FIRST_UNIT + 2 * rta_abi_pkg::UNIT_COUNT;

  logic [COUNTERS-1:0] pulses;  // in the order of the struct
  logic [rta_abi_pkg::UNIT_COUNT-1:0] busy, stalled;
  (* mem2reg *) logic [BITS-1:0] counts[COUNTERS];

  assign busy = events_i.busy;
  assign stalled = events_i.stalled;

  always_ff @(posedge clk_i) begin
    pulses[FIRST_UNIT-1:0] <= {
      events_i.cache_miss,
      events_i.instance_leaf,
      events_i.aabb,
      events_i.triangle_leaf,
      events_i.node,
      ray_i,
      tracing_i,
      1'b1
    };
    for (int unit = 0; unit < rta_abi_pkg::UNIT_COUNT; unit++)
      pulses[FIRST_UNIT+2*unit+:2] <= {stalled[unit], busy[unit]};
    if (rst_i) pulses <= '0;

    for (int i = 0; i < COUNTERS; i++)
      if (rst_i || (take_i && index_i == i[4:1])) counts[i] <= '0;
      else counts[i] <= counts[i] + BITS'(pulses[i]);
  end

  assign data_o = {index_i, 1'b0} < 5'(COUNTERS) ?
      {64'(counts[{index_i, 1'b1}]), 64'(counts[{index_i, 1'b0}])} : '0;
endmodule
