import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { api, body, readAll } from "../api/client";
import type { Site } from "../api/types";
import { Empty, Loaded } from "../ui/states";
import { useTitle } from "../ui/title";

export default function ScenariosPage({ site: { key } }: { site: Site }) {
  useTitle("Scenarios");
  const query = useQuery({
    queryKey: ["scenarios", key],
    queryFn: () => readAll((query) => body(api.GET("/sites/{key}/scenarios", { params: { path: { key }, query } }))),
  });
  return (
    <>
      <header className="bar">
        <h1>Scenarios</h1>
      </header>
      <div className="page">
        <div className="card">
          <Loaded query={query}>
            {(scenarios) =>
              scenarios.length === 0 ? (
                <Empty icon={FlaskConical} title="No scenarios yet" />
              ) : (
                <ul>
                  {scenarios.map(({ id, name }) => (
                    <li key={id}>{name}</li>
                  ))}
                </ul>
              )
            }
          </Loaded>
        </div>
      </div>
    </>
  );
}
