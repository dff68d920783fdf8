"""The stock phrases that surround body text on Chinese and English pages."""

import re

PROSE = 100  # a line this size, outside links, is a sentence and not a label

SENTENCE_END = re.compile(r"""[.!?。！？…][”"’'）)」]?$""")
# Each choice starts with a fixed character, which lets `re` skip through a line ten times as fast.
SMALL_PRINT = re.compile(
    r"©|Copyright\b.{0,12}\d{4}|COPYRIGHT\b.{0,12}\d{4}|rights reserved|Rights Reserved|RIGHTS RESERVED"
    r"|Powered by(?<=^Powered by)|版[权權]所有|ICP[备证]|公网安备|许可证(?:编?号|:|：)|未经.{0,30}转载|未經.{0,30}轉載"
    r"|凡本网|免[责責][声聲]明|举报(?:电话|邮箱)"
)
# Comes before a list of other pages, or readers' comments.
AFTER_BODY = re.compile(
    r"\W*(?:(?:相[关關]|[热熱][门門点]|推[荐薦]|最新|延伸|更多|精彩|网友|網友|发表)"
    r"(?:新[闻聞]|[报報][道導]|文章|[阅閱][读讀]|[链連][接結]|[评評][论論]|推[荐薦]|内容|资讯|专题|稿件|信息)|猜你喜欢|我来说两句"
    r"|.{0,10}(?:版权|著作权|免责|侵权)(?:声明|公告)|责任编辑[:：].{0,12}"
    r"|(?:related|recommended|latest|our latest|top|more|popular) (?:stories|articles|posts|news|coverage|reading)"
    r"|related|most (?:read|popular)|you (?:may|might) also like|read (?:more|next)|(?:\d+ )?comments"
    r"|leave a (?:reply|comment))\W*",
    re.IGNORECASE,
)
CREDIT = re.compile(
    r"\W*(?:(?:[责責]任|本文|文章|稿件|信息)?(?:[编編][辑輯]|[来來]源|作者|审核|校对|供稿)\s*[:：]|责编|分享到|[上下]一[篇条页]|原标题"
    r"|(?:打印|关闭)(?:本页|此页|窗口|\W*$)|返回(?:顶部|首页|列表)|字[体号]\s*[:：]|扫一扫|(?:点击|浏览|阅读)(?:次?数|量)?\s*[:：]"
    r"|(?:当前|您的|您现在的|所在)位置|(?:Tags?|Filed under|Categories|Posted in|Share(?: this)?)\b\s*(?::|$))"
)
# A link that is the page's own text: a file, or an address written out.
ATTACHMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|zip|rar|wps)\b|^附件|https?://", re.IGNORECASE)
ADVERT = frozenset({"Advertisement", "ADVERTISEMENT", "Advert", "Sponsored", "广告", "廣告"})
# When a post was written, in any form.
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
STAMP = re.compile(
    rf"\d(?::\d\d|(?<=\b[12])[09]\d\d(?:\b|年)| ?月 ?\d| {_MONTH}|\d-\d\d)|^\d+ ?(?:[hdwmy]|mo|天|小时|分钟|个月)$"
    rf"|\b(?:ago\b|[Yy]esterday|{_MONTH}[a-z]*\.? '?\d)|[秒钟鐘时時天周月年]前|[昨前今]天"
)
