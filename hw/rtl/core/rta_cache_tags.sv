// SPDX-License-Identifier: MIT
// The directory of the direct-mapped block cache.
//
// A miss claims its line at once and draws a ticket, its place in the order of fills. Until that
// fill is done, other lookups of the block are `pending`: they must wait, but need not fetch it.
// Tickets are reused, so a block that has long been present is now and then called pending too.
//
// One lookup a clock while ready_o, answered after 3 clocks. Invalidating a range sweeps the lines
// that its blocks map to, one a clock, and empties those that hold a block of the range. A flush
// starts a new epoch and takes no time, except when the epochs run out; then, as after a reset, all
// lines are swept.
`default_nettype none

module rta_cache_tags #(
    parameter int BLOCK_BITS  = 24,
    parameter int INDEX_BITS  = 11,  // fewer than BLOCK_BITS
    parameter int TICKET_BITS = 11   // more than it takes to count the fills under way
) (
    input  wire                   clk_i,
    input  wire                   rst_i,
    input  wire                   flush_i,       // only while no lookup or fill is under way
    input  wire                   invalidate_i,  // the same, and only while ready_o
    input  wire  [BLOCK_BITS-1:0] first_i,       // the range to invalidate, inclusive
    input  wire  [BLOCK_BITS-1:0] last_i,
    input  wire                   filled_i,      // the oldest fill is done
    output logic                  ready_o,
    input  wire                   valid_i,
    input  wire  [BLOCK_BITS-1:0] block_i,
    output logic                  valid_o,
    output logic [BLOCK_BITS-1:0] block_o,
    output logic                  miss_o,
    output logic                  pending_o
);
  localparam int EPOCH_BITS = 5;  // epoch 0 marks an empty line
  localparam int NAME_BITS = EPOCH_BITS + BLOCK_BITS - INDEX_BITS;
  localparam int TAG_BITS = TICKET_BITS + NAME_BITS;

  logic [EPOCH_BITS-1:0] epoch;
  logic [TICKET_BITS-1:0] next_ticket, oldest_ticket, fills, ticket2;
  logic valid1, valid2, claim2;
  logic [BLOCK_BITS-1:0] block0, block1, block2;
  logic [TAG_BITS-1:0] stored1, claimed2, claimed3;
  logic [NAME_BITS-1:0] name2;

  // A sweep uses the lookups' pipeline.
  logic sweep0, sweep1, sweep2, sweeps_all, clear2;
  logic [BLOCK_BITS-1:0] first, last, sweep_block, cached2;

  assign ready_o = !sweep0 && !sweep1 && !sweep2;
  assign block0 = sweep0 ? sweep_block : block_i;
  assign cached2 = {name2[BLOCK_BITS-INDEX_BITS-1:0], block2[INDEX_BITS-1:0]};
  assign clear2 = sweep2 && (sweeps_all || (first <= cached2 && cached2 <= last));

  always_ff @(posedge clk_i) begin
    {sweep2, sweep1} <= rst_i ? '0 : {sweep1, sweep0};
    if (sweep0) sweep_block <= sweep_block + 1'b1;
    if (sweep_block == last || sweep_block[INDEX_BITS-1:0] + 1'b1 == first[INDEX_BITS-1:0])
      sweep0 <= 1'b0;
    if (invalidate_i) begin
      {sweep0, sweeps_all} <= 2'b10;
      {sweep_block, first, last} <= {first_i, first_i, last_i};
    end
    if (flush_i) epoch <= epoch + 1'b1;
    if (rst_i || (flush_i && &epoch)) begin
      {sweep0, sweeps_all, last} <= '1;
      {sweep_block, first} <= '0;
      epoch <= 1;
    end
  end

  assign claimed2 = {next_ticket, epoch, block2[BLOCK_BITS-1:INDEX_BITS]};
  assign claim2 = valid2 && name2 != claimed2[NAME_BITS-1:0];

  rta_ram #(
      .WIDTH(TAG_BITS),
      .DEPTH(2 ** INDEX_BITS)
  ) tags (
      .clk_i,
      .wr_en_i  (claim2 || clear2),
      .wr_addr_i(block2[INDEX_BITS-1:0]),
      .wr_data_i(sweep2 ? '0 : claimed2),
      .rd_en_i  (valid_i || sweep0),
      .rd_addr_i(block0[INDEX_BITS-1:0]),
      .rd_data_o(stored1)
  );

  always_ff @(posedge clk_i) begin
    {valid_o, valid2, valid1} <= {valid2, valid1, valid_i};
    if (valid_i || sweep0) block1 <= block0;
    if (valid1 || sweep1) begin
      block2 <= block1;
      // The two lookups ahead may have claimed this line too late for the read to see.
      if (claim2 && block2[INDEX_BITS-1:0] == block1[INDEX_BITS-1:0]) {ticket2, name2} <= claimed2;
      else if (valid_o && miss_o && block_o[INDEX_BITS-1:0] == block1[INDEX_BITS-1:0])
        {ticket2, name2} <= claimed3;
      else {ticket2, name2} <= stored1;
    end
    if (valid2) begin
      {block_o, miss_o, claimed3} <= {block2, claim2, claimed2};
      pending_o <= ticket2 - oldest_ticket < fills;
    end

    if (claim2) next_ticket <= next_ticket + 1'b1;
    if (filled_i) oldest_ticket <= oldest_ticket + 1'b1;
    if (claim2 != filled_i) fills <= filled_i ? fills - 1'b1 : fills + 1'b1;
    if (rst_i) {valid_o, valid2, valid1, next_ticket, oldest_ticket, fills} <= '0;
  end
endmodule
