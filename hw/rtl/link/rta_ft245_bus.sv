// SPDX-License-Identifier: MIT
// Drives the bus of an FT232H in 245 synchronous FIFO mode, on the chip's clock.
//
// Every pin passes through an I/O register outside this module: the inputs are
// what the last edge sampled, and the outputs reach the pins at the next edge.
// So the fate of a written byte is known one clock late. Writing on every other
// clock (30 MB/s) keeps bytes in order however briefly TXE# rises.
//
// Up to three bytes are pushed after the last clock with rx_room_i high.
`default_nettype none

module rta_ft245_bus (
    input  wire        clk_i,
    input  wire        rst_i,
    input  wire        rxf_n_i,
    input  wire        txe_n_i,
    output logic       oe_n_o,
    output logic       rd_n_o,
    output logic       wr_n_o,
    output logic       siwu_n_o,
    output logic       drive_o,
    output logic [7:0] data_o,
    output logic       rx_push_o,   // the data pins brought a byte
    input  wire        rx_room_i,
    input  wire        tx_valid_i,
    output logic       tx_ready_o,
    input  wire  [7:0] tx_data_i,
    input  wire        tx_flush_i   // after this byte, have the chip send a short packet
);
  // What the pins show in this clock.
  typedef enum logic [2:0] {
    IDLE,
    ENABLE,  // OE# falls a clock before RD#
    READ,
    TAKE,    // the data pins are driven from the next clock
    STROBE,  // WR# is low
    CHECK,   // txe_n_i tells whether the chip took the byte
    RELEASE  // the data pins are driven for the last time
  } state_e;

  localparam logic [4:0] FLUSH_START = 5'd16;  // counts to 32, since SIWU# needs 250 ns

  state_e state, next;
  logic [7:0] held_data, yield_timer;
  logic [4:0] flush_timer;
  logic was_read, write_first, must_yield, held, held_flush;
  logic taken, retry, flushing, can_read, can_write, write_on;

  assign taken = state == CHECK && !txe_n_i;
  assign retry = held && !taken;
  assign flushing = flush_timer[4];
  assign can_read = !rxf_n_i && rx_room_i;
  assign can_write = !txe_n_i && (held || tx_valid_i) && !flushing;
  assign write_on = taken && tx_valid_i && !held_flush && !must_yield;

  always_comb begin
    next = IDLE;
    case (state)
      IDLE:
      if (can_write && (write_first || !can_read)) next = TAKE;
      else if (can_read) next = ENABLE;
      ENABLE: next = READ;
      READ: if (can_read) next = READ;
      TAKE: next = STROBE;
      STROBE: next = CHECK;
      CHECK:
      if (write_on) next = STROBE;
      else next = RELEASE;
      default: ;
    endcase
  end

  assign oe_n_o = rst_i || (next != ENABLE && next != READ);
  assign rd_n_o = rst_i || next != READ;
  assign wr_n_o = rst_i || next != STROBE;
  assign siwu_n_o = rst_i || !flushing;
  assign drive_o = !rst_i && (state == TAKE || state == STROBE || state == CHECK);
  assign data_o = retry ? held_data : tx_data_i;
  assign tx_ready_o = write_on || (state == TAKE && !held);
  assign rx_push_o = was_read && !rxf_n_i;

  always_ff @(posedge clk_i) begin
    state <= rst_i ? IDLE : next;
    was_read <= state == READ;
    if (state != IDLE) write_first <= state == READ;

    // Writing pauses every 256 clocks if the host has sent something, such as a RESET frame.
    yield_timer <= yield_timer + 1'b1;
    must_yield <= can_read && &yield_timer[7:1];

    held <= retry || tx_ready_o;
    if (tx_ready_o) {held_flush, held_data} <= {tx_flush_i, tx_data_i};
    if (taken && held_flush) flush_timer <= FLUSH_START;
    else if (flushing) flush_timer <= flush_timer + 1'b1;

    if (rst_i) {was_read, write_first, held, flush_timer, yield_timer} <= '0;
  end
endmodule
