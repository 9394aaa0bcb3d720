// SPDX-License-Identifier: MIT
// The registers of docs/registers.md: what a write does, what a read shows, and the interrupt.
//
// Writes come at least two clocks apart. One that is not allowed changes nothing but the fault.
`default_nettype none

module rta_soc_registers #(
    parameter int ADDR_BITS   = 40,
    parameter int DATA_BITS   = 128,
    parameter int MEMORY_BITS = 31
) (
    input wire clk_i,
    input wire rst_i,

    input  wire         write_i,
    input  wire  [11:2] write_address_i,
    input  wire  [31:0] write_data_i,
    input  wire  [ 3:0] write_strobe_i,
    input  wire  [11:2] read_address_i,
    output logic [31:0] read_data_o,
    output logic        irq_o,

    output logic [63:0] window_base_o,
    output logic [31:0] window_size_o,
    output logic [31:0] memory_size_o,

    output logic [31:0] submission_address_o,
    output logic [31:0] submission_size_o,
    output logic        doorbell_o,
    input  wire         bad_tail_i,
    input  wire  [31:4] submission_head_i,
    input  wire  [31:4] submission_tail_i,
    input  wire         submission_half_empty_i,
    input  wire         submission_error_i,

    output logic [31:0] completion_address_o,
    output logic [31:0] completion_size_o,
    output logic        release_o,
    input  wire         bad_head_i,
    input  wire  [31:4] completion_head_i,
    input  wire  [31:4] completion_tail_i,
    input  wire         completion_attention_i,
    input  wire         completion_error_i,

    input  wire         quiet_i,
    output logic        stopped_o,
    output logic        isolate_o,
    input  wire         core_busy_i,
    input  wire  [ 7:0] core_fault_i,
    input  wire  [63:0] core_fault_address_i,

    // What the counters count
    input wire active_i,
    input wire command_ends_i,
    input wire read_beat_i,
    input wire write_beat_i
);
  localparam logic [31:0] START = 1 << rta_soc_pkg::CONTROL_START;
  localparam logic [31:0] ABORT = 1 << rta_soc_pkg::CONTROL_ABORT;
  localparam int INTERRUPTS = 3;

  // Writes

  logic [11:0] offset;
  logic [31:0] writable_words;
  logic [INTERRUPTS-1:0] interrupt_mask;
  logic running, allowed, write, bad_write, start, abort;

  assign offset = {write_address_i, 2'b0};
  assign writable_words = rta_soc_pkg::READ_WRITE_WORDS |
      (stopped_o ? rta_soc_pkg::SET_UP_WORDS : '0) | (running ? rta_soc_pkg::RUNNING_WORDS : '0);
  assign allowed =
      offset == rta_soc_pkg::CONTROL ? write_data_i == ABORT || (write_data_i == START && stopped_o) :
      offset == rta_soc_pkg::INTERRUPT_MASK ? write_data_i[31:INTERRUPTS] == '0 :
      offset[11:7] == '0 && writable_words[offset[6:2]];

  // A bridge from a wider bus writes the neighbouring word with no strobe set.
  assign write = write_i && write_strobe_i == '1 && allowed;
  assign bad_write = write_i && write_strobe_i != '0 && !write;

  assign start = write && offset == rta_soc_pkg::CONTROL && write_data_i == START;
  assign abort = write && offset == rta_soc_pkg::CONTROL && write_data_i == ABORT;
  assign doorbell_o = write && offset == rta_soc_pkg::SUBMISSION_TAIL;
  assign release_o = write && offset == rta_soc_pkg::COMPLETION_HEAD;

  always_ff @(posedge clk_i) begin
    if (write)
      case (offset)
        rta_soc_pkg::INTERRUPT_MASK: interrupt_mask <= write_data_i[INTERRUPTS-1:0];
        rta_soc_pkg::WINDOW_BASE_LOW: window_base_o[31:0] <= write_data_i;
        rta_soc_pkg::WINDOW_BASE_HIGH: window_base_o[63:32] <= write_data_i;
        rta_soc_pkg::WINDOW_SIZE: window_size_o <= write_data_i;
        rta_soc_pkg::MEMORY_SIZE: memory_size_o <= write_data_i;
        rta_soc_pkg::SUBMISSION_ADDRESS: submission_address_o <= write_data_i;
        rta_soc_pkg::SUBMISSION_SIZE: submission_size_o <= write_data_i;
        rta_soc_pkg::COMPLETION_ADDRESS: completion_address_o <= write_data_i;
        rta_soc_pkg::COMPLETION_SIZE: completion_size_o <= write_data_i;
        default: ;
      endcase
    if (rst_i || abort) interrupt_mask <= '0;
    if (rst_i) begin
      {window_base_o, window_size_o, memory_size_o} <= '0;
      {submission_address_o, submission_size_o, completion_address_o, completion_size_o} <= '0;
    end
  end

  // Faults

  logic bad_window, bad_submission, bad_completion;
  logic [8:0] new_fault, fault;
  logic [63:0] new_fault_address, fault_address;

  rta_soc_setup_check #(
      .ADDR_BITS  (ADDR_BITS),
      .MEMORY_BITS(MEMORY_BITS)
  ) setup_check (
      .clk_i,
      .window_base_i       (window_base_o),
      .window_size_i       (window_size_o),
      .memory_size_i       (memory_size_o),
      .submission_address_i(submission_address_o),
      .submission_size_i   (submission_size_o),
      .completion_address_i(completion_address_o),
      .completion_size_i   (completion_size_o),
      .bad_window_o        (bad_window),
      .bad_submission_o    (bad_submission),
      .bad_completion_o    (bad_completion)
  );

  assign {new_fault, new_fault_address} =
      bad_write ? {rta_soc_pkg::FAULT_REGISTER, 64'(offset)} :
      start && bad_window ? {rta_soc_pkg::FAULT_WINDOW, window_base_o} :
      start && bad_submission ? {rta_soc_pkg::FAULT_SUBMISSION_RING, 64'(submission_address_o)} :
      start && bad_completion ? {rta_soc_pkg::FAULT_COMPLETION_RING, 64'(completion_address_o)} :
      bad_tail_i ? {rta_soc_pkg::FAULT_SUBMISSION_TAIL, 64'(write_data_i)} :
      bad_head_i ? {rta_soc_pkg::FAULT_COMPLETION_HEAD, 64'(write_data_i)} :
      running && submission_error_i ? {rta_soc_pkg::FAULT_SUBMISSION_BUS, 64'(submission_address_o)} :
      running && completion_error_i ? {rta_soc_pkg::FAULT_COMPLETION_BUS, 64'(completion_address_o)} :
      '0;

  rta_soc_control control (
      .clk_i,
      .rst_i,
      .start_i              (start),
      .abort_i              (abort),
      .quiet_i,
      .shell_fault_i        (new_fault),
      .shell_fault_address_i(new_fault_address),
      .core_fault_i,
      .core_fault_address_i,
      .stopped_o,
      .running_o            (running),
      .isolate_o,
      .fault_o              (fault),
      .fault_address_o      (fault_address)
  );

  // Counters and the interrupt

  logic [31:0] clocks, busy_clocks, active_clocks, commands, read_beats, write_beats;
  logic [31:0] features, status, interrupt_status;
  logic busy;

  assign busy = core_busy_i && !isolate_o;
  assign features = 32'(ADDR_BITS) << rta_soc_pkg::FEATURES_ADDRESS_BITS |
      32'(MEMORY_BITS) << rta_soc_pkg::FEATURES_MEMORY_BITS |
      32'(DATA_BITS / 8) << rta_soc_pkg::FEATURES_DATA_BYTES;
  assign status = {31'b0, running} << rta_soc_pkg::STATUS_RUNNING |
      {31'b0, !running && !stopped_o} << rta_soc_pkg::STATUS_DRAINING |
      {31'b0, busy} << rta_soc_pkg::STATUS_BUSY;
  assign interrupt_status =
      {31'b0, running && completion_attention_i} << rta_soc_pkg::INTERRUPT_STATUS_COMPLETION |
      {31'b0, running && submission_half_empty_i} << rta_soc_pkg::INTERRUPT_STATUS_SUBMISSION |
      {31'b0, fault != '0} << rta_soc_pkg::INTERRUPT_STATUS_FAULT;

  always_ff @(posedge clk_i) begin
    irq_o <= (interrupt_status[INTERRUPTS-1:0] & interrupt_mask) != '0;
    clocks <= clocks + 1'b1;
    if (busy) busy_clocks <= busy_clocks + 1'b1;
    if (active_i) active_clocks <= active_clocks + 1'b1;
    if (command_ends_i) commands <= commands + 1'b1;
    if (read_beat_i) read_beats <= read_beats + 1'b1;
    if (write_beat_i) write_beats <= write_beats + 1'b1;
    if (rst_i) {irq_o, clocks, busy_clocks, active_clocks, commands, read_beats, write_beats} <= '0;
  end

  // Reads

  logic [11:0] read_offset;
  logic [31:0] base_low, base_high, fault_low, fault_high;

  assign read_offset = {read_address_i, 2'b0};
  assign {base_high, base_low, fault_high, fault_low} = {window_base_o, fault_address};

  always_comb
    case (read_offset)
      rta_soc_pkg::MAGIC: read_data_o = rta_soc_pkg::MAGIC_VALUE;
      rta_soc_pkg::VERSION: read_data_o = rta_soc_pkg::VERSION_VALUE;
      rta_soc_pkg::FEATURES: read_data_o = features;
      rta_soc_pkg::STATUS: read_data_o = status;
      rta_soc_pkg::INTERRUPT_STATUS: read_data_o = interrupt_status;
      rta_soc_pkg::INTERRUPT_MASK: read_data_o = 32'(interrupt_mask);
      rta_soc_pkg::WINDOW_BASE_LOW: read_data_o = base_low;
      rta_soc_pkg::WINDOW_BASE_HIGH: read_data_o = base_high;
      rta_soc_pkg::WINDOW_SIZE: read_data_o = window_size_o;
      rta_soc_pkg::MEMORY_SIZE: read_data_o = memory_size_o;
      rta_soc_pkg::SUBMISSION_ADDRESS: read_data_o = submission_address_o;
      rta_soc_pkg::SUBMISSION_SIZE: read_data_o = submission_size_o;
      rta_soc_pkg::SUBMISSION_HEAD: read_data_o = {submission_head_i, 4'b0};
      rta_soc_pkg::SUBMISSION_TAIL: read_data_o = {submission_tail_i, 4'b0};
      rta_soc_pkg::COMPLETION_ADDRESS: read_data_o = completion_address_o;
      rta_soc_pkg::COMPLETION_SIZE: read_data_o = completion_size_o;
      rta_soc_pkg::COMPLETION_HEAD: read_data_o = {completion_head_i, 4'b0};
      rta_soc_pkg::COMPLETION_TAIL: read_data_o = {completion_tail_i, 4'b0};
      rta_soc_pkg::FAULT: read_data_o = 32'(fault);
      rta_soc_pkg::FAULT_ADDRESS_LOW: read_data_o = fault_low;
      rta_soc_pkg::FAULT_ADDRESS_HIGH: read_data_o = fault_high;
      rta_soc_pkg::CLOCKS: read_data_o = clocks;
      rta_soc_pkg::BUSY_CLOCKS: read_data_o = busy_clocks;
      rta_soc_pkg::ACTIVE_CLOCKS: read_data_o = active_clocks;
      rta_soc_pkg::COMMANDS: read_data_o = commands;
      rta_soc_pkg::READ_BEATS: read_data_o = read_beats;
      rta_soc_pkg::WRITE_BEATS: read_data_o = write_beats;
      default: read_data_o = '0;
    endcase
endmodule
