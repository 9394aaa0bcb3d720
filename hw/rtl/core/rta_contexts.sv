// SPDX-License-Identifier: MIT
// Gives each ray a context, starts its traversals, and puts their results back in ray order.
//
// A traversal finds one record. A ray that wants several candidates keeps its context and traverses
// again with the last key as its cursor, until its list ends; misses fill the rest. A ray is
// admitted once all its records have room in the reorder buffer, or alone if they never could, so a
// result never waits for that of an earlier ray.
`default_nettype none

module rta_contexts #(
    parameter  int CONTEXTS = 64,
    localparam int CB       = $clog2(CONTEXTS)
) (
    input wire clk_i,
    input wire rst_i,

    // Steady while rays are in flight
    input wire [ 2:0] hit_format_i,
    input wire [15:0] candidates_i,

    input  wire                      ray_valid_i,
    output logic                     ray_ready_o,
    input  wire rta_trace_pkg::cursor_ray_t ray_i,

    output logic                start_valid_o,
    input  wire                 start_ready_i,
    output logic [CB-1:0]       start_context_o,
    output rta_trace_pkg::cursor_ray_t start_ray_o,

    input wire          finish_valid_i,
    input wire [CB-1:0] finish_context_i,
    input wire [  31:0] finish_steps_i,

    // A context's best hit, from the clock after the read until the next
    output logic                     best_read_o,
    output logic [CB-1:0]            best_context_o,
    input  wire rta_abi_pkg::hit_t best_i,

    output logic                hit_valid_o,
    input  wire                 hit_ready_i,
    output rta_abi_pkg::hit_t hit_o
);
  localparam int RECORDS = 8 * CONTEXTS;
  localparam int NB = $clog2(RECORDS) + 1;

  localparam logic [2:0] IDLE = 0;  // waits for a finished traversal
  localparam logic [2:0] READ = 1;  // takes its state from the RAMs
  localparam logic [2:0] NUMBER = 2;  // lets the reorder buffer see the record's number
  localparam logic [2:0] WRITE = 3;  // writes the record, and any misses after it
  localparam logic [2:0] RESTART = 4;

  logic [2:0] state;
  logic [CB-1:0] retiring;
  logic [NB-1:0] number, stored_number, next_number;
  logic [15:0] left, stored_left, records;  // records that the ray has still to produce
  logic list_ends, restart, write_ready, written, retire;

  // Admitting rays

  logic [CB:0] never_used;
  logic [CB-1:0] free_context, new_context;
  logic [16:0] promised;  // records of admitted rays that have not been sent yet
  logic any_free, room, admit;
  logic [303:0] kept_ray;

  assign records = candidates_i == 0 ? 16'd1 : candidates_i;
  assign new_context = never_used[CB] ? free_context : never_used[CB-1:0];
  assign ray_ready_o = !start_valid_o && state != RESTART && room && (any_free || !never_used[CB]);
  assign admit = ray_valid_i && ray_ready_o;
  assign restart = !start_valid_o && state == RESTART;

  // verilator lint_off PINCONNECTEMPTY
  rta_fifo #(
      .WIDTH(CB),
      .DEPTH(CONTEXTS)
  ) free_contexts (
      .clk_i,
      .rst_i,
      .in_valid_i (retire),
      .in_ready_o (),
      .in_data_i  (retiring),
      .out_valid_o(any_free),
      .out_ready_i(admit && never_used[CB]),
      .out_data_o (free_context),
      .count_o    ()
  );
  // verilator lint_on PINCONNECTEMPTY

  // Of the options, only the bits that count are kept.
  function automatic logic [383:0] widen(input logic [303:0] kept);
    widen = {32'b0, 16'(kept[303:300]), 16'(kept[299:296]), 32'(kept[295:288]), kept[287:0]};
  endfunction

  logic starting;  // the first clock of a start, in which the ray is saved for a restart
  logic [NB+15:0] start_progress;

  rta_ram #(
      .WIDTH(304),
      .DEPTH(CONTEXTS)
  ) rays (
      .clk_i,
      .wr_en_i(starting),
      .wr_addr_i(start_context_o),
      .wr_data_i({start_ray_o[339:336], start_ray_o[323:320], start_ray_o[295:0]}),
      .rd_en_i(best_read_o),
      .rd_addr_i(best_context_o),
      .rd_data_o(kept_ray)
  );

  rta_ram #(
      .WIDTH(NB + 16),
      .DEPTH(CONTEXTS)
  ) progress (
      .clk_i,
      .wr_en_i  (starting),
      .wr_addr_i(start_context_o),
      .wr_data_i(start_progress),
      .rd_en_i  (best_read_o),
      .rd_addr_i(best_context_o),
      .rd_data_o({stored_number, stored_left})
  );

  always_ff @(posedge clk_i) begin
    if (restart) begin
      start_ray_o <= {best_i[127:0], widen(kept_ray)};
      {start_context_o, start_progress} <= {retiring, number, left};
    end else if (!start_valid_o && ray_valid_i) begin
      start_ray_o <= ray_i;
      {start_context_o, start_progress} <= {new_context, next_number, records};
    end
    starting <= admit || restart;
    start_valid_o <= admit || restart || (start_valid_o && !start_ready_i);
    if (admit) next_number <= next_number + records[NB-1:0];
    if (admit && !never_used[CB]) never_used <= never_used + 1'b1;
    promised <= promised + (admit ? 17'(records) : '0) - 17'(hit_valid_o && hit_ready_i);
    room <= promised == 0 || promised + 17'(records) <= 17'(RECORDS);
    if (rst_i) {starting, start_valid_o, next_number, never_used, promised} <= '0;
  end

  // Collecting results

  logic finished;
  logic [31:0] finished_steps, steps;
  logic [7:0] status, format;
  logic [255:0] record;

  // verilator lint_off PINCONNECTEMPTY
  rta_fifo #(
      .WIDTH    (CB + 32),
      .DEPTH    (CONTEXTS),
      .BLOCK_RAM(1)
  ) finishes (
      .clk_i,
      .rst_i,
      .in_valid_i (finish_valid_i),
      .in_ready_o (),
      .in_data_i  ({finish_context_i, finish_steps_i}),
      .out_valid_o(finished),
      .out_ready_i(state == IDLE),
      .out_data_o ({best_context_o, finished_steps}),
      .count_o    ()
  );
  // verilator lint_on PINCONNECTEMPTY

  assign best_read_o = finished && state == IDLE;
  assign status = best_i.status;
  assign format = 8'(hit_format_i);
  assign written = state == WRITE && write_ready;
  assign retire = written && left == 1;

  always_ff @(posedge clk_i) begin
    case (state)
      IDLE: if (finished) {state, retiring, steps} <= {READ, best_context_o, finished_steps};
      READ: begin
        {state, number, left} <= {NUMBER, stored_number, stored_left};
        record <= format == rta_abi_pkg::HITS_COST ? 256'(steps) : best_i;
        list_ends <= status == rta_abi_pkg::MISS || status == rta_abi_pkg::INVALID_RAY ||
            (status == rta_abi_pkg::HIT_TRIANGLE && format == rta_abi_pkg::HITS_CANDIDATES);
      end
      NUMBER: state <= WRITE;
      WRITE:
      if (write_ready) begin
        {number, left, record} <= {number + 1'b1, left - 1'b1, 256'b0};
        state <= left == 1 ? IDLE : list_ends ? WRITE : RESTART;
      end
      default: if (restart) state <= IDLE;
    endcase
    if (rst_i) state <= IDLE;
  end

  rta_reorder #(
      .DEPTH(RECORDS)
  ) reorder (
      .clk_i,
      .rst_i,
      .write_valid_i (state == WRITE),
      .write_ready_o (write_ready),
      .write_number_i(number),
      .write_record_i(record),
      .out_valid_o   (hit_valid_o),
      .out_ready_i   (hit_ready_i),
      .out_record_o  (hit_o)
  );

`ifndef SYNTHESIS
  rta_assert free_contexts_have_room (
      clk_i, rst_i, !free_contexts.in_valid_i || free_contexts.in_ready_o);
  rta_assert finishes_have_room (clk_i, rst_i, !finishes.in_valid_i || finishes.in_ready_o);
  rta_assert given_record_was_promised (clk_i, rst_i, !hit_valid_o || promised != 0);
`endif
endmodule
