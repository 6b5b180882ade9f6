"""Active place avoidance: an animal on a turning disc keeps out of a sector that is fixed in the room."""

from ethotrace.assays.avoidance.analysis import AvoidanceSettings, analyse, check, compared, paths_of
from ethotrace.assays.motifs.assay import assay_of_motifs

ASSAY = assay_of_motifs(AvoidanceSettings, check, paths_of, analyse, compared, arena_parts=("sector",))
