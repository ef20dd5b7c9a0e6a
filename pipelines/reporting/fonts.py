"""The typefaces of PDFs and plots. They are dependencies, so no machine needs any installed."""

from pathlib import Path

import font_source_sans_pro
import noto_cjk_sans_otc

# The second has the Chinese, Japanese and Korean that the first lacks.
FAMILIES = ["Source Sans Pro", "Noto Sans CJK SC"]
LATIN = Path(font_source_sans_pro.SourceSansPro)
CJK = Path(str(noto_cjk_sans_otc.FONT_PATH))
