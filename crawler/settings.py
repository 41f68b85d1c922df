from importlib.metadata import version

from pydantic import BaseModel, Field, IPvAnyNetwork

ROBOT_NAME = "Sportsdesk"


class CrawlSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    interval_minutes: float = Field(default=15, gt=0)
    delay_seconds: float = Field(default=2, ge=0)
    max_age_days: float = Field(default=7, ge=0)
    max_pages_per_source: int = Field(default=200, ge=1)
    timeout_seconds: float = Field(default=30, gt=0)
    max_page_mb: float = Field(default=10, gt=0)
    allow_networks: list[IPvAnyNetwork] = []
    proxy: str = Field(default="", pattern=r"^(https?://\S+)?$")
    contact: str = Field(default="", pattern=r"^[ -~]*$")

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * 2**20)

    @property
    def user_agent(self) -> str:
        return f"{ROBOT_NAME}/{version('sportsdesk')} (self-hosted news reader{self.contact and '; '}{self.contact})"

    def oldest_wanted(self, now: float) -> float:
        return now - self.max_age_days * 86400 if self.max_age_days else float("-inf")
