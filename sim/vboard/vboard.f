cells/BB.sv
cells/DELAYG.sv
cells/IFS1P3BX.sv
cells/ODDRX1F.sv
cells/OFS1P3BX.sv
cells/rta_ulx3s_pll.sv
rta_vboard.sv
