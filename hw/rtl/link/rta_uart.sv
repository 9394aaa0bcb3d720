// SPDX-License-Identifier: MIT
// A serial port: eight data bits, no parity, one stop bit, no flow control.
//
// rx_valid_o is high for one clock a byte. The bit clock is fractional, so
// CLOCK_HZ need not be a multiple of BAUD; it must be at least eight times it.
`default_nettype none

module rta_uart #(
    parameter int CLOCK_HZ = 50_000_000,
    parameter int BAUD     = 3_000_000
) (
    input  wire        clk_i,
    input  wire        rst_i,
    input  wire        rxd_i,       // asynchronous
    output logic       txd_o,
    output logic       rx_valid_o,
    output logic [7:0] rx_data_o,
    input  wire        tx_valid_i,
    output logic       tx_ready_o,
    input  wire  [7:0] tx_data_i
);
  // A phase counts 65536 to the bit. Rounding up keeps the receiver ahead of a full line.
  localparam logic [16:0] STEP = 17'((64'(BAUD) << 16) / 64'(CLOCK_HZ) + 64'd1);

  logic [16:0] rx_phase, tx_phase;
  logic [3:0] rx_bits, tx_bits;  // still to come
  logic [7:0] tx_shift;
  logic [1:0] rxd;

  always_ff @(posedge clk_i) begin
    rxd <= {rxd[0], rxd_i};
    rx_valid_o <= 1'b0;
    if (rx_bits == '0) begin
      // Half a bit to the middle of the start bit, less the clocks that it takes to act.
      rx_phase <= 17'h8000 + STEP;
      if (!rxd[1]) rx_bits <= 4'd10;
    end else begin
      rx_phase <= {1'b0, rx_phase[15:0]} + STEP;
      if (rx_phase[16]) begin
        rx_bits <= rx_bits == 4'd10 && rxd[1] ? '0 : rx_bits - 1'b1;
        if (rx_bits == 4'd1) rx_valid_o <= rxd[1];
        else rx_data_o <= {rxd[1], rx_data_o[7:1]};
      end
    end
    if (rst_i) {rx_bits, rx_valid_o, rxd} <= {5'b0, 2'b11};
  end

  assign tx_ready_o = tx_phase[16] && tx_bits == '0;

  always_ff @(posedge clk_i) begin
    tx_phase <= {1'b0, tx_phase[15:0]} + STEP;
    if (tx_valid_i && tx_ready_o) begin
      {tx_shift, txd_o} <= {tx_data_i, 1'b0};
      tx_bits <= 4'd9;
    end else if (tx_phase[16] && tx_bits != '0) begin
      {tx_shift, txd_o} <= {1'b1, tx_shift};
      tx_bits <= tx_bits - 1'b1;
    end
    if (rst_i) {tx_phase, tx_bits, txd_o} <= {21'b0, 1'b1};
  end
endmodule
