"""Parts for tests of the search."""

import numpy as np

from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import write_geometry
from pipelines.samples.shapes.generate import draw_part


def mesh_of(corners):
    return Geometry(corners.reshape(-1, 3), np.arange(corners.size // 3, dtype="i4").reshape(-1, 3))


def write_part(path, family, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_geometry(path, draw_part(family, np.random.default_rng(seed)))
    return path


def see_coarsely(monkeypatch):
    """Stands a few pixels of each view in for the network. Returns a list that counts its uses."""
    uses = []

    def see(_, pictures):
        uses.append(len(pictures))
        return pictures[:, 4::6, 3::4][:, :16, :24].mean(axis=0).ravel() / 8

    monkeypatch.setattr("pipelines.shapes.describing.Describer._see", see)
    return uses


def step_rod(radius, length, unit="mm"):
    """A round bar as a STEP solid, in millimetres, metres or inches."""
    units = {
        "mm": "(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))",
        "m": "(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT($,.METRE.))",
        "inch": "(CONVERSION_BASED_UNIT('INCH',#14)LENGTH_UNIT()NAMED_UNIT(#16))",
    }
    r, h = float(radius), float(length)
    return f"""ISO-10303-21;
HEADER;FILE_DESCRIPTION((''),'2;1');FILE_NAME('rod','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('');#2=PRODUCT_CONTEXT('',#1,'mechanical');#3=PRODUCT('rod','rod','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);#5=PRODUCT_DEFINITION_CONTEXT('',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=SHAPE_DEFINITION_REPRESENTATION(#7,#9);#9=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#60),#10);
#10=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#11,#12))
REPRESENTATION_CONTEXT('',''));
#11={units[unit]};#12=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#14=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#15);#15={units["mm"]};
#16=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);
#20=DIRECTION('',(0.,0.,1.));#21=DIRECTION('',(1.,0.,0.));
#22=CARTESIAN_POINT('',(0.,0.,0.));#23=CARTESIAN_POINT('',(0.,0.,{h}));
#24=CARTESIAN_POINT('',({r},0.,0.));#25=CARTESIAN_POINT('',({r},0.,{h}));
#26=AXIS2_PLACEMENT_3D('',#22,#20,#21);#27=AXIS2_PLACEMENT_3D('',#23,#20,#21);
#28=VERTEX_POINT('',#24);#29=VERTEX_POINT('',#25);#30=CIRCLE('',#26,{r});#31=CIRCLE('',#27,{r});
#32=EDGE_CURVE('',#28,#28,#30,.T.);#33=EDGE_CURVE('',#29,#29,#31,.T.);
#34=ORIENTED_EDGE('',*,*,#32,.T.);#35=ORIENTED_EDGE('',*,*,#33,.T.);
#36=EDGE_LOOP('',(#34));#37=EDGE_LOOP('',(#35));
#40=FACE_BOUND('',#36,.F.);#41=FACE_BOUND('',#37,.T.);
#42=FACE_BOUND('',#36,.T.);#43=FACE_BOUND('',#37,.F.);
#44=PLANE('',#26);#45=PLANE('',#27);#46=CYLINDRICAL_SURFACE('',#26,{r});
#50=ADVANCED_FACE('',(#40),#44,.F.);#51=ADVANCED_FACE('',(#41),#45,.T.);
#52=ADVANCED_FACE('',(#42,#43),#46,.T.);
#53=CLOSED_SHELL('',(#50,#51,#52));#60=MANIFOLD_SOLID_BREP('',#53);
ENDSEC;
END-ISO-10303-21;
""".encode()
