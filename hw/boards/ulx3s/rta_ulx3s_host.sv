// SPDX-License-Identifier: MIT
// The board's two ways to the host, from the pins to rta_link's byte ports:
// port 0 is the FT232H on the header, and port 1 the on-board UART.
`default_nettype none

module rta_ulx3s_host (
    input  wire         clk_i,
    input  wire         rst_i,
    output logic [ 1:0] rx_valid_o,
    output logic [15:0] rx_data_o,
    input  wire  [ 1:0] tx_valid_i,
    output logic [ 1:0] tx_ready_o,
    input  wire  [ 7:0] tx_data_i,
    input  wire         tx_flush_i,
    input  wire         uart_rxd_i,
    output logic        uart_txd_o,
    input  wire         ft_clk_i,
    input  wire         ft_rxf_n_i,
    input  wire         ft_txe_n_i,
    output logic        ft_oe_n_o,
    output logic        ft_rd_n_o,
    output logic        ft_wr_n_o,
    output logic        ft_siwu_n_o,
    inout  wire  [ 7:0] ft_data_io
);
  logic [7:0] data_in, data_out;
  logic rxf_n, txe_n, oe_n, rd_n, wr_n, siwu_n, drive;

  rta_ft245 fifo (
      .clk_i,
      .rst_i,
      .rx_valid_o (rx_valid_o[0]),
      .rx_data_o  (rx_data_o[7:0]),
      .tx_valid_i (tx_valid_i[0]),
      .tx_ready_o (tx_ready_o[0]),
      .tx_data_i,
      .tx_flush_i,
      .ft_clk_i,
      .ft_rxf_n_i (rxf_n),
      .ft_txe_n_i (txe_n),
      .ft_data_i  (data_in),
      .ft_oe_n_o  (oe_n),
      .ft_rd_n_o  (rd_n),
      .ft_wr_n_o  (wr_n),
      .ft_siwu_n_o(siwu_n),
      .ft_drive_o (drive),
      .ft_data_o  (data_out)
  );

  rta_ecp5_inputs #(
      .WIDTH      (2),
      .DELAY_STEPS(rta_ulx3s_pkg::FIFO_INPUT_DELAY)
  ) flag_pins (
      .clk_i (ft_clk_i),
      .pins_i({ft_rxf_n_i, ft_txe_n_i}),
      .data_o({rxf_n, txe_n})
  );

  rta_ecp5_outputs #(
      .WIDTH(4)
  ) strobe_pins (
      .clk_i (ft_clk_i),
      .data_i({oe_n, rd_n, wr_n, siwu_n}),
      .pins_o({ft_oe_n_o, ft_rd_n_o, ft_wr_n_o, ft_siwu_n_o})
  );

  rta_ecp5_bus #(
      .WIDTH      (8),
      .DELAY_STEPS(rta_ulx3s_pkg::FIFO_INPUT_DELAY)
  ) data_pins (
      .clk_i  (ft_clk_i),
      .drive_i(drive),
      .data_i (data_out),
      .data_o (data_in),
      .pins_io(ft_data_io)
  );

  rta_uart #(
      .CLOCK_HZ(rta_ulx3s_pkg::CORE_HZ)
  ) uart (
      .clk_i,
      .rst_i,
      .rxd_i     (uart_rxd_i),
      .txd_o     (uart_txd_o),
      .rx_valid_o(rx_valid_o[1]),
      .rx_data_o (rx_data_o[15:8]),
      .tx_valid_i(tx_valid_i[1]),
      .tx_ready_o(tx_ready_o[1]),
      .tx_data_i
  );
endmodule
