// SPDX-License-Identifier: MIT
// Every context's traversal stack: finds the next block that its ray should visit.
//
// A stack has one entry for each level of the path, with the children that are left there, and a
// bitmap of the levels that have any. A pop takes the nearest child of the deepest such level. If
// that child now lies past the ray's far depth, so do its siblings: the level is dropped and the
// pop reports `culled`, to be tried again. The level also says whether the ray is inside an
// instance, so leaving one takes no step.
//
// One operation a clock, answered after 8 clocks; a context must wait for its answer.
`default_nettype none

module rta_stacks #(
    parameter  int CONTEXTS = 64,
    localparam int CB       = $clog2(CONTEXTS)
) (
    input wire clk_i,
    input wire rst_i,

    // A tested node, stored no later than the operation that brings its hits
    input wire                             entry_valid_i,
    input wire [CB-1:0]                    entry_context_i,
    input wire [4:0]                       entry_level_i,
    input wire rta_traversal_pkg::stack_entry_t entry_i,

    // A context's far depth in world space (0) or object space (1), on any clock
    input wire          far_valid_i,
    input wire [CB-1:0] far_context_i,
    input wire          far_space_i,
    input wire [31:0]   far_i,

    // With none of clear, pop and hits, an operation changes nothing.
    input wire          valid_i,
    input wire [CB-1:0] context_i,
    input wire          clear_i,
    input wire          pop_i,
    input wire [7:0]    hits_i,   // if not zero: pushed at level_i before the pop
    input wire [4:0]    level_i,

    output logic        empty_o,
    output logic        culled_o,
    output logic [4:0]  level_o,  // of the child's parent
    output logic        leaf_o,
    output logic [26:0] block_o
);
  localparam logic [4:0] BLAS_ROOT_LEVEL = 5'(rta_abi_pkg::MAX_TOP_DEPTH);
  localparam logic [31:0] INFINITY = 32'h7f800000;

  logic [8:1] valid, popping;  // bit n, and a name that ends in n: the operation of n clocks ago
  logic [CB-1:0] context1, context2, context3, context7, context8;
  logic [31:0] stored_levels1, levels2, levels8;
  logic [7:0] hits1, hits2, hits3, stored_left3, left3, left7, left8;
  logic [4:0] level1, level2, level3, level7;
  logic clear1, far_unreadable3;
  logic [31:0] stored_far3;
  rta_traversal_pkg::stack_entry_t entry3;

  function automatic logic [2:0] highest(input logic [7:0] bits);
    highest = 0;
    for (int i = 1; i < 8; i++) if (bits[i]) highest = 3'(i);
  endfunction

  // A byte at a time: synthesis would leave one loop of 32 as a chain.
  function automatic logic [4:0] deepest(input logic [31:0] levels);
    if (levels[31:24] != 0) deepest = {2'd3, highest(levels[31:24])};
    else if (levels[23:16] != 0) deepest = {2'd2, highest(levels[23:16])};
    else if (levels[15:8] != 0) deepest = {2'd1, highest(levels[15:8])};
    else deepest = {2'd0, highest(levels[7:0])};
  endfunction

  logic space2, level_done8;

  assign space2 = level2 >= BLAS_ROOT_LEVEL;
  assign left3 = hits3 != 0 ? hits3 : stored_left3;
  assign level_done8 = popping[8] && (culled_o || left8 == 0);

  always_ff @(posedge clk_i) begin
    valid   <= rst_i ? '0 : {valid[7:1], valid_i};
    popping <= rst_i ? '0 : {popping[7:1], valid_i && pop_i};
    if (valid_i) {context1, clear1, hits1, level1} <= {context_i, clear_i, hits_i, level_i};
    if (valid[1]) begin
      // Without hits, level1 means nothing and may be X, so it must not reach a shifter's output.
      levels2 <= clear1 ? '0 : stored_levels1 | (hits1 != 0 ? 32'd1 << level1 : '0);
      level2 <= hits1 != 0 ? level1 : deepest(stored_levels1);
      {context2, hits2} <= {context1, hits1};
    end
    if (valid[2]) begin
      far_unreadable3 <= far_valid_i && {far_context_i, far_space_i} == {context2, space2};
      {context3, hits3, level3} <= {context2, hits2, level2};
    end
  end

  rta_ram #(
      .WIDTH(32),
      .DEPTH(CONTEXTS)
  ) levels (
      .clk_i,
      .wr_en_i  (valid[8]),
      .wr_addr_i(context8),
      .wr_data_i(levels8 & ~(32'(level_done8) << level_o)),
      .rd_en_i  (valid_i),
      .rd_addr_i(context_i),
      .rd_data_o(stored_levels1)
  );

  rta_ram #(
      .WIDTH(rta_traversal_pkg::STACK_ENTRY_BITS),
      .DEPTH(32 * CONTEXTS)
  ) entries (
      .clk_i,
      .wr_en_i  (entry_valid_i),
      .wr_addr_i({entry_context_i, entry_level_i}),
      .wr_data_i(entry_i),
      .rd_en_i  (popping[2]),
      .rd_addr_i({context2, level2}),
      .rd_data_o(entry3)
  );

  rta_ram #(
      .WIDTH(8),
      .DEPTH(32 * CONTEXTS)
  ) children_left (
      .clk_i,
      .wr_en_i  (popping[8]),
      .wr_addr_i({context8, level_o}),
      .wr_data_i(left8),
      .rd_en_i  (popping[2]),
      .rd_addr_i({context2, level2}),
      .rd_data_o(stored_left3)
  );

  rta_ram #(
      .WIDTH(32),
      .DEPTH(2 * CONTEXTS)
  ) fars (
      .clk_i,
      .wr_en_i  (far_valid_i),
      .wr_addr_i({far_context_i, far_space_i}),
      .wr_data_i(far_i),
      .rd_en_i  (popping[2]),
      .rd_addr_i({context2, space2}),
      .rd_data_o(stored_far3)
  );

  // The nearest child and the far depth's position are found side by side.

  logic [63:0] entries4;
  logic [7:0] left4, entry7, before_left7;
  logic [2:0] child7, first_leaf7, last_leaf7;
  logic [26:0] first_child7;
  logic [10:0] far7;
  logic far_before7, leaf7;
  logic [31:0] levels7;

  always_ff @(posedge clk_i) if (popping[3]) {entries4, left4} <= {entry3.entries, left3};

  rta_nearest_child nearest (
      .clk_i,
      .valid_i  (popping[6:4]),
      .left_i   (left4),
      .entries_i(entries4),
      .child_o  (child7),
      .entry_o  (entry7)
  );

  // verilator lint_off PINCONNECTEMPTY
  rta_window_position far_position (
      .clk_i,
      .valid_i   (popping[6:3]),
      .depth_i   (far_unreadable3 ? INFINITY : stored_far3),
      .window_i  (entry3.window),
      .before_o  (far_before7),
      .beyond_o  (),
      .position_o(far7)
  );

  rta_delay #(
      .WIDTH (CB + 46),
      .CLOCKS(4)
  ) entry_delay (
      .clk_i,
      .rst_i,
      .valid_i(valid[3]),
      .data_i ({context3, level3, left3, entry3.last_leaf, entry3.first_leaf, entry3.first_child}),
      .valid_o(),
      .data_o ({context7, level7, before_left7, last_leaf7, first_leaf7, first_child7})
  );

  rta_delay #(
      .WIDTH (32),
      .CLOCKS(5)
  ) levels_delay (
      .clk_i,
      .rst_i,
      .valid_i(valid[2]),
      .data_i (levels2),
      .valid_o(),
      .data_o (levels7)
  );
  // verilator lint_on PINCONNECTEMPTY

  logic [3:0] child_offset7;

  assign left7 = before_left7 & ~(8'b1 << child7);
  assign leaf7 = first_leaf7 <= child7 && child7 <= last_leaf7;
  // The leaves of a TLAS take two blocks each.
  assign child_offset7 = leaf7 && level7 < BLAS_ROOT_LEVEL ?
      {child7, 1'b0} - 4'(first_leaf7) : 4'(child7);

  always_ff @(posedge clk_i)
    if (valid[7]) begin
      {context8, levels8, left8, level_o, leaf_o} <= {context7, levels7, left7, level7, leaf7};
      empty_o <= levels7 == 0;
      culled_o <= far_before7 || entry7 > far7[10:3];
      block_o <= first_child7 + 27'(child_offset7);
    end

  wire unused = &far7[2:0];
endmodule
