dist_doc_DATA = \
	docs/abi.md \
	docs/api.md \
	docs/architecture.md \
	docs/arithmetic.md \
	docs/board.md \
	docs/capture.md \
	docs/command.md \
	docs/datapath.md \
	docs/demo.png \
	docs/dxr.md \
	docs/glossary.md \
	docs/hardware.md \
	docs/integration.md \
	docs/link.md \
	docs/mesh-files.md \
	docs/performance.md \
	docs/points.md \
	docs/python.md \
	docs/ray-files.md \
	docs/registers.md \
	docs/scene-library.md \
	docs/shaders.md \
	docs/simulation.md \
	docs/software.md \
	docs/structures.md \
	docs/testing.md \
	docs/virtual-soc.md
