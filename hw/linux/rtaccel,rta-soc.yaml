# SPDX-License-Identifier: MIT
%YAML 1.2
---
$id: http://devicetree.org/schemas/misc/rtaccel,rta-soc.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: rtaccel ray-tracing core

maintainers:
  - rtaccel maintainers <maintainers@users.noreply.rtaccel.example>

description:
  The rta_soc module, driven from userspace. Behind an IOMMU it is bound to
  vfio-platform. Without one it is bound to uio_pdrv_genirq, which knows only
  "reg", so its memory is named there as well as in /reserved-memory.

properties:
  compatible:
    const: rtaccel,rta-soc

  reg:
    minItems: 1
    items:
      - description: The registers, as whole pages of the kernel
      - description:
          For UIO, a region that /reserved-memory sets aside with no-map. The
          core must see it at the same address as the processor.

  interrupts:
    description: Level-sensitive, active high
    maxItems: 1

  clocks:
    maxItems: 1

  iommus:
    maxItems: 1

  dma-coherent: true

required:
  - compatible
  - reg
  - interrupts

dependencies:
  iommus: [ dma-coherent ]

additionalProperties: false

examples:
  - |
    rtaccel@a0000000 {
        compatible = "rtaccel,rta-soc";
        reg = <0xa0000000 0x10000>;
        interrupts = <0 89 4>;
        iommus = <&smmu 0x200>;
        dma-coherent;
    };
  - |
    rtaccel@43c00000 {
        compatible = "rtaccel,rta-soc";
        reg = <0x43c00000 0x10000>, <0x30000000 0x10000000>;
        interrupts = <0 29 4>;
    };
