import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.ranger.authorization.hadoop.config.RangerPluginConfig;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.model.RangerRole;
import org.apache.ranger.plugin.model.RangerService;
import org.apache.ranger.plugin.model.RangerServiceDef;
import org.apache.ranger.plugin.model.validation.RangerPolicyValidator;
import org.apache.ranger.plugin.model.validation.RangerValidator;
import org.apache.ranger.plugin.policyengine.RangerAccessRequestImpl;
import org.apache.ranger.plugin.policyengine.RangerAccessResourceImpl;
import org.apache.ranger.plugin.policyengine.RangerAccessResult;
import org.apache.ranger.plugin.policyengine.RangerPluginContext;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngine;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngineImpl;
import org.apache.ranger.plugin.store.EmbeddedServiceDefsUtil;
import org.apache.ranger.plugin.store.ServiceStore;
import org.apache.ranger.plugin.util.RangerRoles;
import org.apache.ranger.plugin.util.ServiceDefUtil;
import org.apache.ranger.plugin.util.ServicePolicies;

/** Puts policies before Ranger's own validator and policy engine. It reads one JSON case and prints the verdict. */
public class RangerJudge {
  public static class Case {
    /** The type of the one service, which is also its name. */
    public String type = "hive";
    public List<RangerPolicy> policies = new ArrayList<>();
    public Set<RangerRole> roles = new HashSet<>();
    public List<Question> questions = new ArrayList<>();
  }

  public static class Question {
    public String user;
    public Set<String> groups = new HashSet<>();
    public String access;
    public Map<String, Object> resource;
  }

  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    Case input = json.readValue(System.in, Case.class);
    RangerServiceDef definition = ServiceDefUtil.normalize(EmbeddedServiceDefsUtil.instance().getEmbeddedServiceDef(input.type));

    List<String> refusals = new ArrayList<>();
    List<RangerPolicy> accepted = new ArrayList<>();
    RangerPolicyValidator validator = new RangerPolicyValidator(emptyStore(definition));
    for (RangerPolicy policy : input.policies) {
      try {
        policy.setService(input.type);
        validator.validate(policy, RangerValidator.Action.CREATE, true);
        policy.setId((long) accepted.size() + 1);
        accepted.add(policy);
        refusals.add("");
      } catch (Exception refusal) {
        refusals.add(refusal.toString());
      }
    }

    RangerPolicyEngine engine = engine(definition, accepted, input.roles);
    List<Map<String, Object>> answers = new ArrayList<>();
    for (Question question : input.questions) {
      Map<String, Object> answer = new HashMap<>();
      answer.put("allowed", ask(engine, question, RangerPolicy.POLICY_TYPE_ACCESS).getIsAllowed());
      answer.put("mask", ask(engine, question, RangerPolicy.POLICY_TYPE_DATAMASK).getMaskType());
      answer.put("filter", ask(engine, question, RangerPolicy.POLICY_TYPE_ROWFILTER).getFilterExpr());
      answers.add(answer);
    }

    Map<String, Object> verdict = new HashMap<>();
    verdict.put("refusals", refusals);
    verdict.put("answers", answers);
    verdict.put("definition", definition);
    System.out.println(json.writeValueAsString(verdict));
    System.exit(0);
  }

  /** Returns a store that has the service, and no policy that a new one could clash with. */
  private static ServiceStore emptyStore(RangerServiceDef definition) {
    RangerService service = new RangerService(definition.getName(), definition.getName(), null, null, null);
    service.setId(1L);
    return (ServiceStore) Proxy.newProxyInstance(ServiceStore.class.getClassLoader(), new Class<?>[] {ServiceStore.class},
        (proxy, method, arguments) -> {
          switch (method.getName()) {
            case "getServiceByName": return service;
            case "getServiceDefByName": return definition;
            case "getPoliciesByResourceSignature": return Collections.emptyList();
            default: return null;
          }
        });
  }

  private static RangerPolicyEngine engine(RangerServiceDef definition, List<RangerPolicy> policies, Set<RangerRole> roles) {
    ServicePolicies download = new ServicePolicies();
    download.setServiceName(definition.getName());
    download.setServiceDef(definition);
    download.setPolicies(policies);
    download.setPolicyVersion(1L);
    RangerRoles allRoles = new RangerRoles();
    allRoles.setRangerRoles(roles);
    allRoles.setRoleVersion(1L);
    RangerPluginContext context = new RangerPluginContext(new RangerPluginConfig(definition.getName(), definition.getName(), "judge", null, null, null));
    return new RangerPolicyEngineImpl(download, context, allRoles);
  }

  private static RangerAccessResult ask(RangerPolicyEngine engine, Question question, int policyType) {
    RangerAccessResourceImpl resource = new RangerAccessResourceImpl(new HashMap<>(question.resource));
    return engine.evaluatePolicies(new RangerAccessRequestImpl(resource, question.access, question.user, question.groups, null), policyType, null);
  }
}
